"""The stated limits. docs/limits.md lists them, and a test keeps it in step."""

DICE = 1_000  # in one roll
SIDES = 10_000
POOL_FACES = 500  # results of one die, in a pool that is read several ways
LOOSE_DICE = 50  # rolled one by one, where only play tells how many there are
TARGET_NUMBER = 10_000
ROLL_SPAN = 200_000  # from a roll's lowest result to its highest
ROLL_WORK = 2_000_000_000  # multiplications to work out one roll's odds
CASES = 65_536  # combinations of rolled pools, targets and exponents behind one table
TABLE_CELLS = 20_000_000
DIGITS = 60
ROLLS = 20_000  # written in one rule. A loop's count once
OPERATIONS = 200_000  # the same
TURNS = 10_000  # of one loop
TRIAL_WORK = 5_000_000  # operations that one trial goes through

TRIALS = 100_000_000_000
TRIAL_ROWS = 20_000_000
CELLS = 1_000_000  # in a sweep
EXACT_STATES = 8_000_000  # at one time
EXACT_WORK = 400_000_000  # states visited for one outcome
CHEAP_WORK = 60_000_000  # the same, where sampling will do

OPTIONS = 1_000  # of one choice
GAME_STATES = 5_000_000
GAME_MOVES = 20_000_000  # from the states that are met at one time
GAME_WORK = 600_000_000

FORMULA_LENGTH = 1_000
FORMULA_DEPTH = 100
NAMED_STEPS = 200  # in one scenario
LIST_ITEMS = 200
PLAY_LINES = 500
NESTING = 12  # blocks in blocks, or scenarios that call scenarios
FILE_CHARACTERS = 1_000_000

ROWS = 10_000  # of a catalogue
COLUMNS = 200
CATALOGUE_CELLS = 300_000
SPREADSHEET_BYTES = 20_000_000
MEMBERS = 100  # of a group
CARDS = 1_000  # in a deck
TUNED = 400  # settings that one search may vary
SLIDER_POSITIONS = 2_000  # of the sliders of one chapter of a web page, together
