"""Results of earlier runs, found again by the content that they were made from and never by a size or a time."""

from packager.runtime.cache.keys import Output
from packager.runtime.cache.memo import is_settled, memoize
from packager.runtime.cache.store import Cache, open_cache, user_cache

__all__ = ["Cache", "Output", "is_settled", "memoize", "open_cache", "user_cache"]
