from lcgui.core.learning.mistakes import find_mistakes as find_mistakes
