"""The audit page's verdict and plan, as HTML. Their sentences are those of the report."""

from catlab._support.pages import render
from catlab._support.text import counted
from catlab.audit.advice import Prescription
from catlab.audit.full_audit import Audit
from catlab.audit.wording import signed
from catlab.reports import audit_sections
from catlab.widgets.messages import in_page_words

_FAULTS_IN_VIEW = 2
_CARD = """<div class="catlab-verdict catlab-{{ kind }}" role="status">
<p class="catlab-subject">{{ subject }}</p><p class="catlab-answer">{{ answer }}</p>
{% for x in faults[:most] %}<p>{{ x }}</p>{% endfor %}
{% if faults[most:] %}<details><summary>{{ more }}</summary>
{% for x in faults[most:] %}<p>{{ x }}</p>{% endfor %}</details>{% endif %}
{% if plan %}<p><b>Item-writing plan:</b> {{ plan }}</p>{% endif %}</div>"""
_EVIDENCE = """{% if ceded %}<p>For this map, the test was simulated {{ ceded }}.</p>{% endif %}
<details><summary>What the verdict rests on</summary>
{% for x in sentences %}<p>{{ x }}</p>{% endfor %}
<div class="jp-RenderedHTMLCommon">{{ checks|safe }}</div></details>"""
_PLAN = """{% if areas %}<table class="catlab-plan"><tr><th>Area</th><th>Items</th>
<th>How many at each difficulty b</th></tr>{% for area, total, lines in areas %}
<tr><td>{{ area }}</td><td>{{ total }}</td><td>
{% for x in lines %}<span>{{ x }}{{ "" if loop.last else "," }}</span> {% endfor %}</td></tr>
{% endfor %}</table>{% endif %}{% for x in main %}<p>{{ x }}</p>{% endfor %}
{% if rest %}<details><summary>More about this plan</summary>
{% for x in rest %}<p>{{ x }}</p>{% endfor %}</details>{% endif %}"""


def no_verdict(subject: str, reason: str, detail: object = "") -> str:
    faults = [in_page_words(detail)] if detail else []
    return _card("waiting", subject, reason, faults, "")


def verdict(subject: str, audit: Audit, plan: str) -> str:
    found = audit.diagnosis
    kind = "yes" if found.sound else "no" if found.verdict().startswith("No.") else "partly"
    question = f"{subject}: does the pool do its job?"
    faults = found.faults() or found.minor_gaps()
    if remedy := found.remedies().get("page"):
        faults.insert(1, remedy)
    return _card(kind, question, found.verdict(), faults, plan)


def evidence(audit: Audit) -> str:
    found = audit.diagnosis
    sentences = [audit.setting(), found.overview(), *found.parameter_findings(), *found.cautions()]
    checks = audit_sections.checks(found)
    return render(_EVIDENCE, ceded=found.concessions, sentences=sentences, checks=checks)


def plan_in_brief(plan: Prescription) -> str:
    if plan.order.empty:
        return plan.headlines()[0]
    before, after = plan.diagnoses
    size = counted(plan.order["count"].sum(), "new item", "new items")
    if before.sound:
        return f"none is needed{plan.provided}. Step 4 shows what {size} would change."
    outcome = f"be sound{plan.provided}" if after.sound else "still not be sound"
    close = ", though close to a limit" if after.close else ""
    return f"with the {size} in step 4, the pool would {outcome}{close}."


def plan(plan: Prescription) -> str:
    areas = [
        (
            area,
            own["count"].sum(),
            [f"{n} at {signed(b, 2)}" for b, n in sorted(zip(own["b"], own["count"], strict=True))],
        )
        for area, own in plan.order.groupby("content", sort=False)
    ]
    sentences = plan.findings()
    return render(_PLAN, areas=areas, main=sentences[:2], rest=sentences[2:])


def _card(kind: str, subject: str, answer: str, faults: list[str], plan: str) -> str:
    more = counted(len(faults) - _FAULTS_IN_VIEW, "more fault", "more faults")
    parts = {"subject": subject, "answer": answer, "faults": faults, "plan": plan}
    return render(_CARD, kind=kind, most=_FAULTS_IN_VIEW, more=more, **parts)
