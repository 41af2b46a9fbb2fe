"""What to type next. The library gives a code and a reason, and knows no options."""

_ADVICE = {
    "too_many_people": "say where the claimant is with --region, --start or --end",
    "not_nearest": "for anyone in view, pass --claimant any",
    "ambiguous_reference": "give it as --face N",
    "no_such_face": "give it as --face N",
    "uncalibrated": "run `biover calibrate`",
    "unknown_id": "see `biover gallery list`, or enrol them",
    "expired": "run `biover gallery renew`, or pass --replace with a new --expires",
    "no_gallery": "check --gallery; `biover enrol` or `biover serve --create` makes one",
    "suspended": "run `biover gallery resume`",
    "different_person": "if it is the same person, pass --force",
    "id_exists": "pass --add for a further photo, or --replace",
    "nobody_to_add_to": "check the id, or leave out --add",
}


def advised(code: str, reason: str) -> str:
    return f"{reason}; {_ADVICE[code]}" if code in _ADVICE else reason
