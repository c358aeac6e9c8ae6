"""Random #if expressions over the macros A, B and C."""

OPERANDS = ["A", "B", "C", "defined(A)", "defined C", "0", "1", "2u", "-1", "0x1F", "010", "'a'", "1'0"]
OPERATORS = ["&&", "||", "==", "!=", "<", ">=", "+", "-", "*", "&", "|", "^"]
BINARY = "{0} {operator} {1}"
SHAPES = [
    BINARY,
    BINARY,
    BINARY,
    "({0})",
    "!{0}",
    "~ {0}",
    "({0} ? {1} : {2})",
    "({0}) / 3",
    "(({0}) >> 1)",
    "({0}) % 2",
]


def random_expression(generator, depth=0):
    if depth > 3 or generator.random() < 0.3:
        return generator.choice(OPERANDS)
    operands = [random_expression(generator, depth + 1) for _ in range(3)]
    operator = generator.choice(OPERATORS)
    return generator.choice(SHAPES).format(*operands, operator=operator)
