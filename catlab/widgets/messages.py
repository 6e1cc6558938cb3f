"""Messages beside a control, in the words of the page and not those of Python."""

from catlab._support.pages import render
from catlab.io import remedies

#: The labels of the controls that messages name.
PICKER, AREAS, ROWS, MEAN, SD = (
    "Columns and rows", "Content area", "Keep rows by", "Mean ability", "SD of ability"
)  # fmt: skip
_ON_A_PAGE = {
    remedies.CHOOSE_ROWS: f"with “{ROWS}” (under “{PICKER}”)",
    remedies.NAME_COLUMNS: f"under “{PICKER}”",
    remedies.GIVE_HEADER: "add a first row that names the columns",
    remedies.GIVE_ENCODING: "save the file as CSV (UTF-8) and upload it again",
    remedies.GIVE_ERRORS: "in columns such as se_a and se_b",
    remedies.USE_NO_AREAS: f"to use none, set “{AREAS}” to “None”",
    remedies.NAME_SLOPE: f"choose it under “{PICKER}”",
    remedies.MODEL_STATED: "the file",
    remedies.DESCRIBE_EXAMINEES: f"with “{MEAN}” and “{SD}”",
}
_NOTE = """<p role="{{ role }}" style="font-size:15px;line-height:1.35;margin:4px 0 2px;
white-space:pre-wrap;overflow-wrap:anywhere{{ colour }}">{{ text }}</p>"""


def in_page_words(message: object) -> str:
    text = str(message)
    for python, page in _ON_A_PAGE.items():
        text = text.replace(python, page)
    return text


def note(text: object, *, problem: bool = False) -> str:
    colour = ";color:var(--jp-error-color1,#C43E00)" if problem else ""
    role = "alert" if problem else "status"
    return render(_NOTE, role=role, colour=colour, text=in_page_words(text))
