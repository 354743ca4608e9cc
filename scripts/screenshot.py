"""Makes the README's picture. With a folder as its argument, it pictures every view there instead."""

import itertools
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VIEWS = {
    "portfolio": "",
    "environment": "&env=shop-prod",
    "change": "&env=shop-prod&id=change-42",
    "resource": "&env=shop-prod&id=Deployment.apps/shop/web",
    "package": "",
    "audit": "",
}


def main(target: Path | None) -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    from support.sample_page import chromium, sample_page

    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file = Path(folder, "report.html")
        file.write_text(sample_page(folder), "utf-8")
        page = browser.new_page(viewport={"width": 1200, "height": 880})
        page.goto(file.as_uri())
        page.screenshot(path=(target or ROOT / "docs") / "report.png")
        if target:
            for width, theme in itertools.product((1200, 375), ("light", "dark")):
                page = browser.new_page(viewport={"width": width, "height": 700}, color_scheme=theme)
                for view, rest in VIEWS.items():
                    page.goto(f"{file.as_uri()}#view={view}{rest}")
                    page.screenshot(path=target / f"{view}-{width}-{theme}.png", full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
