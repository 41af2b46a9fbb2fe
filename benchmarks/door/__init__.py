"""A door: photos held up, strangers who linger, and the speed and cost of live cameras."""
