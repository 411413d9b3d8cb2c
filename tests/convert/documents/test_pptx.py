from io import BytesIO

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.convert.documents.files import part, relations, text_of, zipped

PLACE = (0, 0, 99999, 99999)


def saved(deck):
    written = BytesIO()
    deck.save(written)
    return written.getvalue()


def test_titles_inherited_bullets_groups_and_notes():
    deck = pptx.Presentation()
    cover = deck.slides.add_slide(deck.slide_layouts[0])
    cover.shapes.title.text, cover.placeholders[1].text = "Cover", "Subtitle"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.element.set("show", "0")
    slide.placeholders[1].text = "One\nTwo"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*PLACE).text = "Grouped"
    slide.notes_slide.notes_text_frame.text = "Say this"
    assert text_of(saved(deck)).split("\n\n") == [
        "## Slide 1: Cover",
        "Subtitle",
        "## Slide 2 (hidden)",
        "- One\n  - Two",
        "Grouped",
        "Speaker notes:",
        "> Say this",
    ]


def test_tables_and_charts():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    table = shapes.add_table(2, 2, *PLACE).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 1).text = "Wide", "Last"
    values = CategoryChartData(number_format="0%")
    values.categories = ["North", "South"]
    values.add_series("Share", [0.25, 0.75])
    shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, values).chart.chart_title.text_frame.text = "Sales"
    assert text_of(saved(deck)).split("\n\n")[1:] == [
        "| Wide |  |\n| --- | --- |\n|  | Last |",
        "Chart: Sales",
        "|  | Share |\n| --- | --- |\n| North | 25% |\n| South | 75% |",
    ]


def test_smart_art_is_a_nested_list():
    points = "".join(f'<d:pt modelId="{name}"><a:p><a:t>{name}</a:t></a:p></d:pt>' for name in ("Leaf", "Late", "Top"))
    ties = [("", "Late", 1), ("", "Top", 0), ("Top", "Leaf", 0)]
    model = (
        '<d:pt modelId=""/>' + points + "".join('<d:cxn srcId="{}" destId="{}" srcOrd="{}"/>'.format(*t) for t in ties)
    )
    frame = (
        '<p:graphicFrame><a:graphic><a:graphicData><d:relIds r:dm="data"/></a:graphicData></a:graphic></p:graphicFrame>'
    )
    parts = {
        "ppt/presentation.xml": part('<p:sldIdLst><p:sldId r:id="slide"/></p:sldIdLst>'),
        "ppt/_rels/presentation.xml.rels": relations(slide="slide.xml"),
        "ppt/slide.xml": part(f"<p:cSld><p:spTree>{frame}</p:spTree></p:cSld>"),
        "ppt/_rels/slide.xml.rels": relations(data="/ppt/data.xml"),
        "ppt/data.xml": part(model),
    }
    assert text_of(zipped(parts)) == "## Slide 1\n\n- Top\n  - Leaf\n- Late"
