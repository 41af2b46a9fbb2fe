# `default`, for a door that nobody watches: one person at a time, who must turn their head.
extends: default
check: [{use: head_turn}]
claimant: only
