import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_a_wheel_works_from_another_folder_with_its_themes_and_samples(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    code = (
        "import tracetui, tracetui.bundled as b; print(*b.folder('themes').glob('dark.*'));"
        "print(tracetui.walk(b.folder('sample_traces') / 'claims.jsonl').origin.tool)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == [str(tmp_path / "site/tracetui/themes/dark.toml"), "ocr_document"]
