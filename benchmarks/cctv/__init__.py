"""`default` beside the tuned OpenCV recipe on simulated CCTV, with failures counted."""
