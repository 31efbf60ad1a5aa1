from .cards import CARD_NAMES as CARD_NAMES
from .cards import SET_NAMES as SET_NAMES
from .events import Event as Event
from .game import Game as Game
from .rebuilding import rebuild as rebuild
from .rules import Rules as Rules
from .scoring import Habits as Habits
from .view import View as View
