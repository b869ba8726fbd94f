from pathlib import Path

PREFIX: Path
LIBRARY: Path
