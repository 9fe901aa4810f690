"""When two addresses are the same article."""

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

# Parameters that say how a reader arrived, not what they read.
_TRACKING = (
    r"(?:utm|itm|hsa)_\w+|(?:at|ns|pk|mtm)_(?:campaign|medium|source|mchannel|kwd|content)|mc_[ce]id"
    r"|(?:fb|g|d|ms|y|tt|tw)clid|[gw]braid|igshid|_ga|_gl|mkt_tok|xtor"
    r"|ocid|cmp|cmpid|smid|smtyp|mbid|ito|ftag|referrer|ref_src|guccounter|amp|traffic_source"
)


def document_ids(stream: str, urls: pa.Array) -> pa.Array:
    """A 64-bit id for each address that ignores its scheme, "www.", fragment, last slash and tracking parameters."""
    keys = pc.replace_substring_regex(urls, r"(?i)^https?://(?:www\.)?|#(?:[^!/].*)?$", "")
    keys = pc.replace_substring_regex(keys, rf"(?i)[?&](?:(?:{_TRACKING})=[^&]*|ref=(?:rss|feed)\w*)", "")
    keys = pc.replace_substring_regex(keys, r"/?[?&]", "&", max_replacements=1)
    seed = xxh3_64_intdigest(stream.encode())
    parts = (key.rstrip("/&").partition("/") for key in keys.to_pylist())
    return pa.array(
        [xxh3_64_intdigest(f"{host.lower()}/{page}".encode(), seed) >> 1 for host, _, page in parts], pa.int64()
    )


def outlets(urls: pa.Array) -> pa.Array:
    """The host of each address, without "www."."""
    host = r"(?is)^(?:[a-z]+://)?(?:[^/?#@]*@)?(?:www\.)?([^/?#:]*).*"
    return pc.utf8_lower(pc.replace_substring_regex(urls, host, r"\1", max_replacements=1))
