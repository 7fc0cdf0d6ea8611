"""kNN: exact neighbours, votes and regions. The model itself is `models/knn.py`."""
