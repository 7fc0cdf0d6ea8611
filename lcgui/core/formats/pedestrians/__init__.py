"""The pedestrian study's files: raw folders, the four prepared files, and the two halves."""
