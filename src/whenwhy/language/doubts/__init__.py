"""Why a meaning that parses may still be another question. Such a meaning is offered, and never answered."""
