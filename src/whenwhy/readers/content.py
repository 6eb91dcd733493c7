from .roles.content import *  # noqa: F403
