"""An event's story and its echoes in other streams, as text."""

from eventdetect.cli.terminal import more, section
from eventdetect.reading.following import Related


def related(found: Related, limit: int | None) -> None:
    """Where a story is cut, its turns nearest to the event are kept."""
    for title, turns, shown in (
        ("earlier in this story", found.earlier, found.earlier[::-1][:limit][::-1]),
        ("later in this story", found.later, found.later[:limit]),
    ):
        section(shown, label=title, first_day="began", size="size", event_id="id", summary="what happened")
        more(len(turns) - len(shown), "event")
    section(
        found.elsewhere, stream="seen elsewhere", kind="kind", label="as", timing="began", size="size", event_id="id"
    )
