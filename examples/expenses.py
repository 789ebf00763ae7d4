"""Pydantic models throughout, a planning tool, a check of the answer and a fallback.

Usage: expenses.py [PROVIDER[:MODEL]]
"""

import datetime
import sys
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field

import tine

RECEIPTS = {"hotel": "Hotel, 4 March 2030: 240.00", "train": "Train, 5 March 2030: 42.50"}
Name = Literal["hotel", "train"]


class Demand(BaseModel):
    task: Name


class Expense(BaseModel):
    what: str
    day: datetime.date
    amount: Decimal = Field(gt=0, decimal_places=2)


class Claim(BaseModel):
    total: Decimal


@tine.tool(plans=True)
def set_budget(euros: Annotated[int, Field(gt=0)], context: tine.Context) -> str:
    """Notes the user's budget."""
    context.state["budget"] = euros
    return "Noted."


@tine.tool(read_only=True, callers="executors")
def read(name: Name) -> str:
    """Returns the text of a receipt."""
    return RECEIPTS[name]


def check(turn: tine.TurnView) -> str:
    total = sum(fork.result.amount for fork in turn.forks if fork.status == "found")
    if not turn.draft or turn.draft.output.total != total:
        raise tine.Error("The total is not the sum of the receipts.")
    budget = turn.state.get("budget", total)
    return f"Total {total}, {'over' if total > budget else 'within'} the budget of {budget}"


def report(request: tine.ModelRequest) -> tine.Call:
    what, day, amount = request.last.content.replace(":", ",").split(", ")
    return tine.call("report_result", what=what, day=f"2030-03-0{day[0]}", amount=amount)


script = tine.Script(
    main=[
        [tine.call("set_budget", euros=250), tine.dispatch(*RECEIPTS)],
        tine.call("give_answer", total="280.50"),  # The check sends this back.
        tine.call("give_answer", total="282.50"),
    ],
    executor=[lambda request: tine.call("read", name=request.demand["task"]), report],
)

with tine.Agent(
    "You add up expenses. Note the budget, and dispatch one executor for each receipt.",
    model=sys.argv[1] if sys.argv[1:] else script,
    tools=[set_budget, read],
    demand=Demand,
    result=Expense,
    output=Claim,
    check_answer=check,
    fallback=lambda turn: "I could not add these up.",
) as agent:
    result = agent.run("Claim the hotel and the train. My budget was 250 euros.")
    for expense in (fork.result for fork in result.forks if fork.status == "found"):
        print(f"{expense.what}: {expense.amount} on {expense.day}")
    print(result.text)
