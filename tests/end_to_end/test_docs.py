"""The commands and job files that the README and docs/ show.

A page's `sh` blocks run as one script, in an empty folder that has the examples. A block that starts with a comment
`# FILE.yaml` is saved under that name first. `bash` blocks need a cluster, root or a build, and do not run here.
"""

import os
import re
import subprocess

import pytest
from harness import BUILD, ROOT

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```sh\n" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run_and_print_what_the_page_shows(page, tmp_path):
    text = page.read_text()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for block, name in re.findall(r"```yaml\n(# (\S+\.yaml)\n.*?)```", text, re.S):
        (tmp_path / name).write_text(block)
    script = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    with (tmp_path / "printed").open("w") as printed:
        guarded = f"trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{script}"
        subprocess.run(["bash", "-ec", guarded], cwd=tmp_path, env=environment, stdout=printed, check=True, timeout=120)
    for shown in re.findall(r"```json\n(.*?)```", text, re.S):
        assert re.sub(r"\n *", "", shown) in (tmp_path / "printed").read_text()


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
