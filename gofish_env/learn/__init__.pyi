from .config import Config as Config
from .network import RankSharedNetwork as RankSharedNetwork
from .sb3_policy import RankSharedPolicy as RankSharedPolicy
from .vec_env import make_vec_env as make_vec_env
from .sweeps import Sweep as Sweep
from .sweeps import sweep as sweep
from .training import train as train
