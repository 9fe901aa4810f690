"""What a job did, in sentences for a terminal or a task's log."""

from eventdetect.collection.collect import Collected
from eventdetect.news.detect import Detection
from eventdetect.wording import count


def collected(what: str, done: Collected) -> str:
    found = [count(n, noun) for n, noun in ((done.queries, "query"), (done.documents, "document")) if n]
    requests = done.answered + done.missed
    answered = f"{done.answered:,} of {count(requests, 'request')} answered" if requests else "nothing to ask"
    return f"{what}: {', '.join([answered, *found])}."


def detected(done: Detection) -> list[str]:
    rebuilt = [f"Rebuilt history {done.rebuilt}."] if done.rebuilt else []
    if not done.slots:
        return [*rebuilt, "There was no new slot to detect."]
    found = f"{count(done.sightings, 'sighting')}, {count(done.new_events, 'new event')}"
    return [*rebuilt, f"Detected {count(done.slots, 'slot')}: {found}."]
