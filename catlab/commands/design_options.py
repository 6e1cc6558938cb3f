"""The flags of `catlab audit` that describe the test."""

import argparse

import catlab as cl
from catlab.audit.samples import band_edges

_FLAGS = (
    "length", "se", "confidence", "min_length", "balance", "exposure_cap", "exposure_bands",
    "randomesque", "blueprint", "stimuli", "sets", "set_count", "set_items",
)  # fmt: skip


def add_to(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the test").add_argument
    add("--design", metavar="FILE", help="a TOML design, in place of the other flags here")
    add("--length", type=int, help="the number of items; with --se or --confidence, the most")
    add("--se", type=float, help="stop at this standard error")
    add("--confidence", type=float, help="stop once this interval, such as 0.95, holds no --cut")
    add("--min-length", type=int, help="with --se or --confidence, the fewest items")
    add("--balance", help="equal, or shares such as algebra=0.6,geometry=0.4 (default: none)")
    add("--exposure-cap", type=float, help="the highest share of examinees to see an item")
    add(
        "--exposure-bands", nargs="?", const=[], type=numbers, metavar="EDGES",
        help="hold the cap within each band of ability: five, or between these edges",
    )  # fmt: skip
    add("--randomesque", type=int, metavar="N", help="give one of the N best items")
    add("--blueprint", metavar="FILE", help="a spreadsheet, or a constraints file of TestDesign")
    add("--stimuli", metavar="FILE", help="the sets' own attributes, if the blueprint needs them")
    add("--sets", metavar="COLUMN", help="give the items of each passage, or other set, together")
    add("--set-count", type=_span, metavar="N[,N]", help="sets in a test, or the least and most")
    add("--set-items", type=_span, metavar="N[,N]", help="items from each set (default: all)")


def _span(text: str) -> tuple[int, int]:
    ends = [part.strip() for part in text.split(",")]
    if len(ends) > 2 or not all(end.isdecimal() for end in ends):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, or a pair like 4,6")
    return int(ends[0]), int(ends[-1])


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number, or a list like 0.5,1.3"
        ) from None


def given(
    options: argparse.Namespace, population: cl.Normal, scale: cl.ReportingScale
) -> cl.Design:
    if options.design is not None:
        for name in (name for name in _FLAGS if getattr(options, name) is not None):
            raise ValueError(f"--design settles the test, so leave out --{name.replace('_', '-')}.")
        return cl.load_design(options.design)
    if options.length is None:
        raise ValueError("Say which test the pool is for: --length 30, or --design FILE.")
    if options.min_length is not None and options.se is None and options.confidence is None:
        raise ValueError("--min-length needs --se or --confidence; every test has --length items.")
    if options.confidence is not None and options.cut is None:
        raise ValueError("--confidence needs --cut.")
    stop = cl.Stop(
        max_items=options.length,
        min_items=1 if options.min_length is None else options.min_length,
        se=options.se and options.se / scale.sd,
        cut=None if options.confidence is None else list(map(scale.theta, options.cut)),
        confidence=options.confidence,
    )
    return cl.Design(
        start=population.mean,
        estimate=cl.EAP(population.mean, population.sd),
        content=_blueprint(options) or _balance(options.balance),
        exposure=_exposure(options, population, scale),
        stop=stop,
    )


def _exposure(
    options: argparse.Namespace, population: cl.Normal, scale: cl.ReportingScale
) -> cl.SympsonHetter | cl.Randomesque | None:
    edges = options.exposure_bands
    if options.exposure_cap is None:
        if edges is not None:
            raise ValueError("--exposure-bands needs --exposure-cap.")
        return None if options.randomesque is None else cl.Randomesque(options.randomesque)
    if options.randomesque is not None:
        raise ValueError("Give --exposure-cap or --randomesque, not both.")
    if edges is not None:
        edges = list(map(scale.theta, edges)) or band_edges(population)
    return cl.SympsonHetter(options.exposure_cap, bands=edges)


def _blueprint(options: argparse.Namespace) -> cl.ShadowTest | None:
    if options.blueprint is None and options.stimuli is not None:
        raise ValueError("--stimuli needs --blueprint FILE.")
    read = cl.ShadowTest()
    if options.blueprint is not None:
        read = cl.read_blueprint(options.blueprint, stimuli=options.stimuli, sets=options.sets)
    column, sizes = options.sets or read.set_attribute, {}
    for name in ("count", "items"):
        ours, theirs = getattr(options, f"set_{name}"), getattr(read.sets, name, None)
        if ours is not None and column is None:
            raise ValueError(f"--set-{name} needs --sets COLUMN, the column of the passages.")
        if None not in (ours, theirs) and ours != theirs:
            raise ValueError(f"The blueprint sets that limit too, so leave out --set-{name}.")
        sizes[name] = ours or theirs
    if options.blueprint is None and column is None:
        return None
    if _balance(options.balance) is not None:
        raise ValueError(
            "--balance cannot be used with a blueprint or with sets. Give each area a row in a "
            "--blueprint FILE, with the columns attribute, value, least and most."
        )
    if options.se is not None or options.confidence is not None:
        raise ValueError(
            "With a blueprint or with sets, every test has --length items. Leave out --se and "
            "--confidence."
        )
    sets = None if column is None else cl.ItemSets(column, sizes["count"], sizes["items"])
    return cl.ShadowTest(read.blueprint, read.enemies, sets)


def _balance(text: str | None) -> cl.KingsburyZara | None:
    if text is None or text.lower() == "none":
        return None
    if text.lower() == "equal":
        return cl.KingsburyZara()
    try:
        shares = [part.rsplit("=", 1) for part in text.split(",")]
        targets = {area.strip(): float(share) for area, share in shares}
    except ValueError:
        raise ValueError(
            f"--balance takes equal, or shares like a=0.6,b=0.4; not {text!r}."
        ) from None
    return cl.KingsburyZara(targets)
