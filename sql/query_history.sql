-- Every sighting of a query, with its profile's measures and what the detector made of it.
-- Order: slot DESC, query_key
SELECT
    s.stream,  -- The stream.
    s.day,  -- The slot's day.
    p.slot,  -- The slot's end.
    p.query,  -- The query as it was seen.
    p.query_key,  -- The query case-folded, with single spaces: the column to search by.
    p.rank,  -- Its best place on the chart in that slot.
    p.verdict,  -- dropped, new (began an event), joined, or repeat (joined, but added nothing).
    p.reason,  -- Which test a dropped query failed.
    p.matches,  -- Documents in its profile.
    p.usual_matches,  -- How many its words usually match in as long a time.
    p.burst,  -- How many times more than usual is written, of the query or of its story.
    p.core,  -- Documents that tell one story, copies counted once.
    p.cohesiveness,  -- H: how alike the documents are.
    p.span_hours,  -- Hours from the oldest document to the newest.
    p.confidence,  -- The chance that it is about an event. The paper's presets have none.
    p.nearest_id,  -- The most similar event at the time.
    p.similarity,  -- Its similarity to that event.
    p.novelty,  -- The share of its documents that were new to that event.
    p.runner_up_id,  -- The next most similar event.
    p.runner_up_similarity,  -- Its similarity to that one.
    p.volume,  -- Its searches, if the source gives them.
    p.grounds,  -- The evidence that weighed most with the judges, as JSON.
    p.assigned_id,  -- The event that it went to, before any merge.
    p.event_id  -- The event that holds it now.
FROM slots AS s
JOIN profiles AS p ON p.stream = s.stream AND p.slot = s.slot
