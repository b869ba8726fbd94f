from contextlib import AbstractContextManager
from typing import Any

def served(matcher: Any) -> AbstractContextManager[dict[str, Any]]: ...
