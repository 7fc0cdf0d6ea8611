"""Writes a web page, for the window and for `lcgui plot`.

A second process draws the frames. So the page does not depend on the window's theme or scale, the
window stays quick, and cancelling ends the work at once.
"""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lcgui.core.base import child_calls
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.reports import pages, web_page
from lcgui.core.reports.web_page import MOST_BYTES, DrawnStep, Frame, Page

_TEXT_PER_BYTE = 4 / 3
"""A page holds its pictures in Base64."""


def write_page(page: Page, path: Path) -> Task[None]:
    drawn: list[DrawnStep] = []
    progress, files = Progress(0, len(page.steps), "Drawing the web page"), set()
    # Closing ends the process, which has Qt in it and so cannot serve another call.
    with closing(child_calls.items(_draw, page)) as items:
        for item in items:
            if isinstance(item, DrawnStep):
                drawn.append(item)
            elif item is not None:
                drawn[-1].frames.append(item)
                files |= {picture.webp for picture in item.pictures}
                if sum(map(len, files)) * _TEXT_PER_BYTE > MOST_BYTES:
                    raise LcguiError(
                        f"The web page would be larger than {MOST_BYTES // 10**6} MB. "
                        "Give it fewer values, or fewer steps."
                    )
                count = math.prod(len(each.labels) for each in drawn[-1].controls)
                progress = replace(progress, done=len(drawn) - 1 + len(drawn[-1].frames) / count)
                if progress.fraction == 1:
                    break
            yield progress
    if page.controls and not any("of" in frame.texts for frame in drawn[0].frames):
        raise LcguiError(f"No model could be trained. {drawn[0].frames[0].texts['summary']}")
    pages.save(path, web_page.html(page, drawn))


def _draw(page: Page) -> Iterator[DrawnStep | Frame]:
    """Run in the second process. Qt belongs to the thread that imports it, which must be this."""
    from lcgui.gui.application.page_frames import draw

    return draw(page)
