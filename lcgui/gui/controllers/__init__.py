"""The controllers, one for each subject.

They run the core's tasks on worker threads, and send signals when the results are ready.
"""
