from PySide6.QtWidgets import QWidget


class Surface(QWidget):
    def __init__(self, state, session):
        super().__init__()
