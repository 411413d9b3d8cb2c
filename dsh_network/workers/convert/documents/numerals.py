"""A list item's number in letters or Roman numerals."""

MAX_SPELLED = 3999
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc")),
    *((50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_CHINESE_DIGITS = "〇一二三四五六七八九"


def numeral(number: int, first: str) -> str:
    """`first` is how the style writes one: "1", "01", "a", "A", "i", "I" or "一". Any other style gets digits."""
    if not 0 < number <= MAX_SPELLED:
        return str(number)
    if first in ("a", "A"):
        rounds, place = divmod(number - 1, 26)
        return chr(ord(first) + place) * (rounds + 1)
    if first in ("i", "I"):
        roman = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            roman += letters * count
        return roman if first == "i" else roman.upper()
    if first == "一" and number < 100:
        tens, ones = divmod(number, 10)
        return _CHINESE_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE_DIGITS[ones] * (ones > 0)
    return f"{number:02}" if first == "01" else str(number)
