"""PBKDF2-HMAC-SHA-256 for many passwords at once, one in each lane of the CPU's vectors (FIPS 180-4, RFC 8018)."""

import ctypes
import functools
import hashlib
import hmac
import math
import struct
from collections.abc import Sequence

import llvmlite
import llvmlite.binding as llvm

from dsh_network.workers.mojeek_pow.object_cache import cached

# Four lanes, as in SSE or NEON, are no faster than OpenSSL.
LANES_BY_FEATURE = {"avx512f": 16, "avx2": 8}
BLOCK_BYTES = 64
# What fills a block after a digest: the end mark, and the bits in the key's block and the digest together.
PADDING = b"\x80".ljust(24, b"\0") + (8 * (BLOCK_BYTES + 32)).to_bytes(8)

# SHA-256's constants are the first 32 fractional bits of the roots of primes.
_PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, math.isqrt(n) + 1))]
INITIAL_STATE = struct.pack(">8I", *(int(math.sqrt(prime) % 1 * 2**32) for prime in _PRIMES[:8]))
ROUND_CONSTANTS = [int(math.cbrt(prime) % 1 * 2**32) for prime in _PRIMES]

# `block` holds a digest and its padding. Each turn replaces the digest by its HMAC, and folds that into `key`.
_ITERATE = """
define void @iterate(ptr %inner, ptr %outer, ptr %block, ptr %key, i32 %turns) nounwind {{
start:
  br label %test
test:
  %done = phi i32 [0, %start], [%next, %turn]
  %more = icmp ult i32 %done, %turns
  br i1 %more, label %turn, label %end
turn:
  call void @compress(ptr %inner, ptr %block, ptr %block)
  call void @compress(ptr %outer, ptr %block, ptr %block)
  %digest = load {digests}, ptr %block, align 4
  %before = load {digests}, ptr %key, align 4
  %after = xor {digests} %before, %digest
  store {digests} %after, ptr %key, align 4
  %next = add i32 %done, 1
  br label %test
end:
  ret void
}}
"""


class Kernel:
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, cpu = llvm.get_process_triple(), llvm.get_host_cpu_name()
        features = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, jit=True)
        source = f'target triple = "{triple}"\n' + _Compress(lanes).source()
        source += _ITERATE.format(digests=f"<{8 * lanes} x i32>")
        recipe = f"{llvmlite.__version__} {llvm.llvm_version_info} {cpu} {features} {source}"
        code = cached(recipe, lambda: machine.emit_object(llvm.parse_assembly(source)))
        self._engine = engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)  # owns the code's memory
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        pointer, address = ctypes.c_void_p, engine.get_function_address
        self._compress = ctypes.CFUNCTYPE(None, *[pointer] * 3)(address("compress"))
        self._iterate = ctypes.CFUNCTYPE(None, *[pointer] * 4, ctypes.c_uint32)(address("iterate"))

    def first_blocks(self, passwords: Sequence[bytes], salt: bytes, cost: int) -> list[bytes]:
        """The first 32 bytes of the key of each password. There may be as many as there are lanes."""
        firsts = [hmac.digest(password, salt + (1).to_bytes(4), "sha256") for password in passwords]
        keys = self._spread(firsts)
        block = self._spread([first + PADDING for first in firsts])
        self._iterate(self._keyed(passwords, 0x36), self._keyed(passwords, 0x5C), block, keys, cost - 1)
        return [struct.pack(">8I", *keys[lane :: self.lanes]) for lane in range(len(passwords))]

    def _keyed(self, passwords: Sequence[bytes], pad: int) -> "ctypes.Array[ctypes.c_uint32]":
        """The state after HMAC's inner or outer key block, from which every iteration starts."""
        keys = (hashlib.sha256(each).digest() if len(each) > BLOCK_BYTES else each for each in passwords)
        blocks = [bytes(byte ^ pad for byte in key).ljust(BLOCK_BYTES, bytes([pad])) for key in keys]
        state = self._spread([INITIAL_STATE] * len(passwords))
        self._compress(state, self._spread(blocks), state)
        return state

    def _spread(self, rows: Sequence[bytes]) -> "ctypes.Array[ctypes.c_uint32]":
        """A vector for each word, with a lane for each row."""
        words = len(rows[0]) // 4
        vectors = (ctypes.c_uint32 * (words * self.lanes))()
        for lane, row in enumerate(rows):
            vectors[lane :: self.lanes] = list(struct.unpack(f">{words}I", row))
        return vectors


def load() -> Kernel | None:
    """The widest kernel that this CPU runs, if it agrees with hashlib: a wrong one would hide the solution."""
    features = llvm.get_host_cpu_features()
    lanes = max((count for name, count in LANES_BY_FEATURE.items() if features.get(name)), default=0)
    if not lanes:
        return None
    llvm.check_jit_execution()
    kernel = Kernel(lanes)
    passwords = [b"%d" % lane for lane in range(lanes)]
    expected = [hashlib.pbkdf2_hmac("sha256", password, b"salt", 3) for password in passwords]
    return kernel if kernel.first_blocks(passwords, b"salt", 3) == expected else None


class _Compress:
    """Writes SHA-256's compression function in LLVM's language. Values are the names of vector registers."""

    def __init__(self, lanes: int) -> None:
        self._type = f"<{lanes} x i32>"
        self._lines: list[str] = []

    def source(self) -> str:
        add, xor, both = (functools.partial(self._fold, name) for name in ("add", "xor", "and"))
        state = [self._load("%state", index) for index in range(8)]
        a, b, c, d, e, f, g, h = state
        w: list[str] = []
        for t, constant in enumerate(ROUND_CONSTANTS):
            if t < 16:
                w.append(self._load("%block", t))
            else:
                low = xor(*self._rotations(w[t - 15], 7, 18), self._fold("lshr", w[t - 15], _splat(3)))
                high = xor(*self._rotations(w[t - 2], 17, 19), self._fold("lshr", w[t - 2], _splat(10)))
                w.append(add(w[t - 16], low, w[t - 7], high))
            choice = xor(both(xor(f, g), e), g)
            majority = xor(both(xor(a, b), xor(b, c)), b)
            mixed = add(w[t], _splat(constant), h, choice, xor(*self._rotations(e, 6, 11, 25)))
            a, b, c, d, e, f, g, h = (
                add(majority, xor(*self._rotations(a, 2, 13, 22)), mixed),
                a,
                b,
                c,
                add(d, mixed),
                e,
                f,
                g,
            )
        for index, (before, after) in enumerate(zip(state, (a, b, c, d, e, f, g, h), strict=True)):
            total, place = add(before, after), self._place("%result", index)
            self._lines.append(f"store {self._type} {total}, ptr {place}, align 4")
        head = "define void @compress(ptr %state, ptr %block, ptr %result) nounwind {"
        return "\n".join([head, *self._lines, "ret void", "}"])

    def _rotations(self, value: str, *distances: int) -> list[str]:
        return [
            self._fold("or", self._fold("lshr", value, _splat(bits)), self._fold("shl", value, _splat(32 - bits)))
            for bits in distances
        ]

    def _fold(self, operation: str, *values: str) -> str:
        return functools.reduce(lambda x, y: self._emit(f"{operation} {self._type} {x}, {y}"), values)

    def _load(self, pointer: str, index: int) -> str:
        return self._emit(f"load {self._type}, ptr {self._place(pointer, index)}, align 4")

    def _place(self, pointer: str, index: int) -> str:
        return self._emit(f"getelementptr {self._type}, ptr {pointer}, i32 {index}")

    def _emit(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name


def _splat(number: int) -> str:
    return f"splat (i32 {number})"
