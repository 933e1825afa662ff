"""Parsing a program into stages, each a function from records to records."""

from functools import partial

from . import expressions, stages
from .functions import FUNCTIONS, defined_function
from .lexer import tokenize
from .measures import MEASURES
from .patterns import Pattern
from .records import LITERALS, parse_number, unquote
from .times import parse_duration, parse_time

RESERVED = {"and", "or", "not", "in", "contains", "like", "as", "by", *LITERALS}


class QueryError(Exception):
    def __init__(self, position):
        super().__init__(f"query error at {position}")


def parse_program(program, read_source):
    """Return the stages. When they run, they call read_source(path) for a file's records."""
    return _Parser(program, read_source).program()


class _Parser:
    def __init__(self, program, read_source):
        self.read_source = read_source
        self.functions = dict(FUNCTIONS)
        self.pipes = {}
        self.parameters = []  # Those of the `def` that is being parsed.
        self.tokens = tokenize(program)
        self.token = next(self.tokens)
        self.previous = None

    def error(self):
        return QueryError(self.token.position)

    def advance(self):
        self.previous, self.token = self.token, next(self.tokens)
        return self.previous.text

    def accept(self, text):
        if self.token.text != text:
            return False
        self.advance()
        return True

    def expect(self, text):
        if not self.accept(text):
            raise self.error()

    def separated(self, parse_item, separator=","):
        items = [parse_item()]
        while self.accept(separator):
            items.append(parse_item())
        return items

    def program(self):
        while self.token.text in ("def", "pipe"):
            if self.advance() == "def":
                self.define_function()
            else:
                self.define_pipe()
            self.expect(";")
        pipeline = self.query()
        if self.token.kind != "end":
            raise self.error()
        return pipeline

    def define_function(self):
        name = self.name_other_than(self.functions)
        self.expect("(")
        if self.token.text != ")":
            self.separated(lambda: self.parameters.append(self.name_other_than(self.parameters)))
        self.expect(")")
        self.expect("=")
        self.functions[name] = defined_function(len(self.parameters), self.expr())
        self.parameters = []

    def define_pipe(self):
        name = self.name_other_than(self.pipes)
        self.expect("=")
        self.pipes[name] = self.query()

    def query(self):
        return self.separated(self.stage, "|")

    def stage(self):
        if self.accept("where"):
            return partial(stages.where, self.expr())
        if self.accept("let"):
            return partial(stages.let, self.separated(self.assignment))
        if self.accept("expand"):
            return partial(stages.expand, self.name())
        if self.accept("fields"):
            return partial(stages.fields, self.separated(self.name))
        if self.accept("drop"):
            return partial(stages.drop, self.separated(self.name))
        if self.accept("rename"):
            return partial(stages.rename, self.separated(self.renaming))
        if self.accept("sort"):
            return partial(stages.sort, self.separated(self.key))
        if self.accept("head"):
            return partial(stages.head, self.count())
        if self.accept("tail"):
            return partial(stages.tail, self.count())
        if self.accept("count"):
            positions = {"count": self.previous.position}
            measures = {"count": partial(MEASURES["count"].summarize, None, None)}
            return partial(stages.stats, measures, self.grouping(positions))
        if self.accept("stats"):
            return partial(stages.stats, *self.summary())
        if self.accept("annotate"):
            return partial(stages.annotate, *self.summary())
        if self.accept("top"):
            return self.top()
        if self.accept("dedup"):
            return partial(stages.dedup, self.separated(self.name))
        if self.accept("pivot"):
            return self.pivot()
        if self.accept("timeline"):
            return self.timeline()
        if self.accept("window"):
            return self.window()
        if self.accept("delta"):
            return partial(stages.delta, *self.renaming(), self.by())
        if self.accept("sessions"):
            return partial(stages.sessions, *self.interval(), self.by(stages.SESSION_FIELDS))
        if self.accept("parse"):
            return partial(stages.parse, self.name(), self.pattern())
        if self.accept("run"):
            return partial(stages.run, self.pipe())
        if self.accept("append"):
            return partial(stages.append, self.source())
        if self.accept("join"):
            return self.join()
        raise self.error()

    def pattern(self):
        text = self.string()
        try:
            return Pattern(text)
        except ValueError:
            raise QueryError(self.previous.position) from None

    def pipe(self):
        name = self.name()
        if name not in self.pipes:
            raise QueryError(self.previous.position)
        return self.pipes[name]

    def join(self):
        stage = stages.join
        if self.accept("left"):
            stage = stages.left_join
        elif self.accept("anti"):
            stage = stages.anti_join
        source = self.source()
        self.expect("on")
        return partial(stage, source, self.separated(self.name))

    def source(self):
        """Parse a source, giving a function that reads its records."""
        if not self.accept("("):
            return partial(self.read_source, self.string())
        read = partial(self.read_source, self.string())
        self.expect("|")
        pipeline = self.query()
        self.expect(")")
        return lambda: stages.run(pipeline, read())

    def top(self):
        limit = self.count()
        return partial(stages.top, limit, self.name_other_than(("count", "percent")))

    def pivot(self):
        key_name = self.name()
        self.expect(",")
        value_name = self.name()
        self.expect("by")
        return partial(stages.pivot, key_name, value_name, self.separated(self.name))

    def timeline(self):
        width, name = self.interval()
        measures, _ = self.measures(taken=(name,))
        return partial(stages.timeline, width, name, measures)

    def window(self):
        size = self.count()
        if size == 0:
            raise QueryError(self.previous.position)
        return partial(stages.window, size, *self.summary())

    def interval(self):
        """Parse `DURATION on NAME`, whose duration must not be zero."""
        duration = parse_duration(self.token.text)
        if self.token.kind != "duration" or duration.ms == 0:
            raise self.error()
        self.advance()
        self.expect("on")
        return duration, self.name()

    def summary(self):
        """Parse measures and any `by`, giving the measures by name and the by names."""
        measures, positions = self.measures()
        return measures, self.grouping(positions)

    def measures(self, taken=()):
        """Parse measures, giving them and their positions by name."""
        measures, positions = {}, {}
        while not measures or self.accept(","):
            position = self.token.position
            name, measure = self.measure()
            if name in measures or name in taken:
                raise QueryError(position)
            measures[name], positions[name] = measure, position
        return measures, positions

    def by(self, taken=()):
        """Parse an optional `by`, giving its names."""
        return self.separated(partial(self.name_other_than, taken)) if self.accept("by") else []

    def grouping(self, measure_positions):
        """Parse an optional `by`, whose names must differ from the measures'."""
        names = self.by()
        for name, position in measure_positions.items():
            if name in names:
                raise QueryError(position)
        return names

    def measure(self):
        """Parse a measure, giving its field's name and a function of a group."""
        position = self.token.position
        name = self.name()
        self.expect("(")
        measure = MEASURES.get(name)
        if measure is None:
            raise QueryError(position)
        expression = percent = None
        if self.token.text != ")":
            first = self.token
            expression = self.expr()
            is_name = first.kind in ("word", "backticked") and first.text not in RESERVED
            if is_name and self.previous is first:
                name += "_" + first.text.strip("`")
            if self.accept(","):
                percent = self.number()
        self.expect(")")
        if not measure.takes(expression, percent):
            raise QueryError(position)
        if self.accept("as"):
            name = self.name()
        return name, partial(measure.summarize, expression, percent)

    def number(self):
        if self.token.kind != "number":
            raise self.error()
        return parse_number(self.advance())

    def string(self):
        if self.token.kind != "string":
            raise self.error()
        return unquote(self.advance())

    def name(self):
        if self.token.kind == "backticked":
            return self.advance()[1:-1]
        if self.token.kind == "word" and self.token.text not in RESERVED:
            return self.advance()
        raise self.error()

    def name_other_than(self, taken):
        name = self.name()
        if name in taken:
            raise QueryError(self.previous.position)
        return name

    def time(self):
        text = self.advance().removeprefix("@")
        time = parse_time(text if "T" in text else text + "T00:00:00Z")
        if time is None:
            raise QueryError(self.previous.position)
        return time

    def assignment(self):
        name = self.name()
        self.expect("=")
        return name, self.expr()

    def renaming(self):
        old = self.name()
        self.expect("as")
        return old, self.name()

    def key(self):
        name = self.name()
        descending = self.accept("desc")
        if not descending:
            self.accept("asc")
        return name, descending

    def count(self):
        if self.token.kind != "number" or "." in self.token.text:
            raise self.error()
        return int(parse_number(self.advance()))

    def expr(self):
        operands = self.separated(self.both, "or")
        return operands[0] if len(operands) == 1 else expressions.disjunction(operands)

    def both(self):
        operands = self.separated(self.negated, "and")
        return operands[0] if len(operands) == 1 else expressions.conjunction(operands)

    def negated(self):
        if self.accept("not"):
            return expressions.negation(self.negated())
        return self.test()

    def test(self):
        left, left_is_null = self.side()
        if self.token.text in expressions.OPERATORS:
            symbol = self.advance()
            right, right_is_null = self.side()
            if symbol == "!=" and (left_is_null or right_is_null):
                return expressions.not_null(right if left_is_null else left)
            return expressions.comparison(symbol, left, right)
        if self.accept("in"):
            self.expect("(")
            choices = self.separated(self.sum)
            self.expect(")")
            return expressions.membership(left, choices)
        return left

    def side(self):
        """Parse a side of a test, and tell whether it is just the word null."""
        first = self.token
        expression = self.sum()
        return expression, first.text == "null" and self.previous is first

    def sum(self):
        return self.chain(self.product, ("+", "-"))

    def product(self):
        return self.chain(self.unary, ("*", "/", "%"))

    def chain(self, parse_operand, symbols):
        first = parse_operand()
        steps = []
        while self.token.text in symbols:
            steps.append((self.advance(), parse_operand()))
        return expressions.arithmetic(first, steps) if steps else first

    def unary(self):
        if self.accept("-"):
            return expressions.minus(self.unary())
        return self.indexed()

    def indexed(self):
        operand = self.value()
        while self.accept("["):
            operand = expressions.indexing(operand, self.expr())
            self.expect("]")
        return operand

    def value(self):
        if self.accept("("):
            inner = self.expr()
            self.expect(")")
            return inner
        if self.accept("["):
            return expressions.list_of(self.items("]"))
        if self.token.kind == "number":
            return expressions.constant(parse_number(self.advance()))
        if self.token.kind == "duration":
            return expressions.constant(parse_duration(self.advance()))
        if self.token.kind == "time":
            return expressions.constant(self.time())
        if self.token.kind == "string":
            return expressions.constant(self.string())
        if self.token.text in LITERALS:
            return expressions.constant(LITERALS[self.advance()])
        position = self.token.position
        name = self.name()
        if self.accept("("):
            return self.call(name, position)
        if name in self.parameters:
            return expressions.parameter(self.parameters.index(name))
        return expressions.field(name)

    def call(self, name, position):
        function = self.functions.get(name)
        if function is None:
            raise QueryError(position)
        arguments = self.items(")")
        if not function.takes(len(arguments)):
            raise QueryError(position)
        return expressions.call(function, arguments)

    def items(self, closer):
        """Parse zero or more expressions, and the bracket that ends them."""
        if self.accept(closer):
            return []
        items = self.separated(self.expr)
        self.expect(closer)
        return items
