"""When two spellings are the same query. It is apart from `text`, which is slow to import."""


def query_key(query: str) -> str:
    return " ".join(query.casefold().split())
