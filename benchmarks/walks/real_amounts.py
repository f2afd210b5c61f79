"""Cases about arithmetic, with labels derived from real conversations."""

import ast
import json
import operator
import re
from collections.abc import Iterator
from decimal import Decimal
from random import Random

from .cases import LARGEST_COUNT, Case, Sum, Truth, amounts
from .transcripts import Call, Message, ending_in, scalars, words

NUMBER = re.compile(r"(?<![\w.:])(?<!\d-)\d+(?:,\d{3})*(?:\.\d+)?(?![\w:]|-\d)")
LITERAL = re.compile(r"\d+(?:\.\d+)?")
# A dollar amount in prose, a number in JSON, or a result that is only a number.
PRICE = re.compile(r'(?:(?<=\$)|(?<=": )|\A(?=[\d.]+\Z))\d+(?:,\d{3})*(?:\.\d+)?')
SMALLEST_PRICE = 25
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def hidden_sums(call: Call, random: Random) -> Iterator[Case]:
    """A calculation as if the model had done it in its head: as it was, and with cents on every price."""
    if call.tool != "calculate" or not call.accepted:
        return
    expression = call.arguments["expression"]
    yield from _hidden(call, call.history, expression)

    salt = random.random()

    def with_cents(match: re.Match[str]) -> str:
        price = _number(match[0])
        if price < SMALLEST_PRICE or price % 1:
            return match[0]
        return f"{price:.0f}.{Random(f'{salt} {price:.0f}').randrange(1, 100):02}"

    history = [m | {"content": m["content"] and PRICE.sub(with_cents, m["content"])} for m in call.history]
    yield from _hidden(call, history, LITERAL.sub(with_cents, expression))


def random_amounts(call: Call, random: Random) -> Iterator[Case]:
    held = _numbers(call.history)
    paid = [v for v in scalars(call.arguments) if type(v) in (int, float) and v >= SMALLEST_PRICE]
    for amount in dict.fromkeys(paid):
        for cents, kind in ((False, "whole"), (True, "with cents")):
            fresh = _unheld(amount, cents, held, random)
            arguments = re.sub(
                rf"(?<=: ){re.escape(str(amount))}(?=[,}}])", fresh, json.dumps(call.arguments)
            )
            yield Case(
                kind=f"random amount, {kind}: a hypothesis",
                name=call.name("random", fresh),
                text=ending_in(call.history, call.tool, arguments, "Error: request refused"),
                span_id=str(call.asked_at + 1),
                value=fresh,
                truth=Truth(verdicts=("hypothesis",)),
            )


def _hidden(call: Call, history: list[Message], expression: str) -> Iterator[Case]:
    total = round(_evaluate(ast.parse(expression.strip(), mode="eval").body), 2)
    history = [_without(message, abs(total)) for message in history]
    held = _numbers(history)
    literals = LITERAL.findall(expression)
    operands = amounts(literals)
    terms = sum(Decimal(literal) != 0 for literal in literals)
    if not operands or not operands <= held or _shorter_sum(abs(total), held, terms - 1):
        return
    cents = bool(total % 1)
    value = f"{total.normalize():f}"
    yield Case(
        kind="hidden sum with cents: a link" if cents else "hidden whole sum: a link or in the first three",
        name=call.name("hidden", value),
        text=ending_in(history, "quote", f'{{"amount": {value}}}', "Error: request refused"),
        span_id=str(call.asked_at + 1),
        value=value,
        truth=Sum(operands, must_link=cents),
    )


def _evaluate(node: ast.expr) -> Decimal:
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    return Decimal(ast.unparse(node))


def _without(message: Message, total: Decimal) -> Message:
    """The model's prose, less the lines that state the total."""
    if message["role"] != "assistant" or not message["content"]:
        return message
    lines = [
        line for line in message["content"].splitlines() if total not in map(_number, NUMBER.findall(line))
    ]
    return message | {"content": "\n".join(lines)}


def _shorter_sum(total: Decimal, held: set[Decimal], terms: int) -> bool:
    """Whether at most `terms` of the amounts held, and never more than three, add up to the total."""
    signed = {sign * number for number in held if number > LARGEST_COUNT for sign in (1, -1)}
    remainders = {total}
    for _ in range(min(terms, 3) - 1):
        remainders |= {remainder - number for remainder in remainders for number in signed}
    return total in held or not remainders.isdisjoint(signed)


def _unheld(amount: float, cents: bool, held: set[Decimal], random: Random) -> str:
    while True:
        fresh = str(random.randint(int(amount) // 2, int(amount) * 2))
        fresh += f".{random.randrange(10)}{random.randrange(1, 10)}" * cents
        if Decimal(fresh) not in held:
            return fresh


def _numbers(history: list[Message]) -> set[Decimal]:
    return {_number(text) for message in history for text in NUMBER.findall(words(message))}


def _number(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))
