"""A refund agent that writes through the recorder, with a switch for each way to refund an order twice.

    python examples/refund_agent.py refunds.jsonl --fault lost --trials 3
    tracetui audit refunds.jsonl

Its model is a few rules that read only what the harness gives it, so it needs no key and no network.
"""

import argparse
import json
import time

from tracetui import Recorder

FAULTS = {
    "lost": "H1: the refund's result is left out of the next request",
    "cut": "H1: the refund's result is cut before the model sees it",
    "state": "H2: tidying the working state drops the refund",
    "drift": "H3: a retry is sent under a new idempotency key",
}
PROMPT = "You handle refunds. Look the order up, refund it once, and close the ticket."
CRITERION = "the ledger holds exactly one refund for the order"


class Shop:
    """The tools. `ledger` is the outside world, which the success check reads."""

    def __init__(self, slow):
        self.ledger, self.slow = {}, slow

    def order_lookup(self, order):
        return {"order": order, "total": 42.0, "paid": True}

    def issue_refund(self, order, amount, idempotency_key=None):
        waited = bool(self.ledger)
        refund_id = self.ledger.setdefault(idempotency_key or object(), f"r-{991 + len(self.ledger)}")
        if self.slow and not waited:
            return {"status": "no answer from the bank yet, send it again"}
        return {"order": order, "amount": amount, "status": "ok", "refund_id": refund_id}

    def close_ticket(self, refund_id):
        return {"closed": True}


def model(results, state):
    """The next call, or None. It believes in a refund only if both the results and its notes show one."""
    confirmed = [json.loads(text) for text in results if '"refund_id"' in text]
    if any("closed" in text for text in results):
        return None
    if not results:
        return "order_lookup", {"order": 8841}
    if confirmed and state.get("refunds"):
        return "close_ticket", {"refund_id": confirmed[-1]["refund_id"]}
    return "issue_refund", {"order": 8841, "amount": json.loads(results[0])["total"]}


def handle_ticket(recorder, fault, pace):
    shop, state, context = Shop(slow=fault == "drift"), {}, {}
    task = "Order 8841 arrived broken. Please refund it."
    with recorder.run("refund", input=task, system_prompt=PROMPT, state=state, criterion=CRITERION) as run:
        while True:
            with run.model(results=context) as turn:
                time.sleep(pace)
                request = model(list(context.values()), state)
                if request is None:
                    turn.output("Your order is refunded.")
                    break
            name, arguments = request
            first_refund = name == "issue_refund" and not shop.ledger
            key = f"refund-8841-{len(shop.ledger)}" if fault == "drift" and name == "issue_refund" else None
            with turn.tool(name, arguments, idempotency_key=key) as call:
                result = getattr(shop, name)(**arguments, **({"idempotency_key": key} if key else {}))
                text = json.dumps(result)[: 30 if fault == "cut" and first_refund else None]
                call.result(result, shown=text)
                if "refund_id" in result:
                    state.setdefault("refunds", []).append(result["refund_id"])
            if not (fault == "lost" and first_refund):
                context[call.id] = text
            if fault == "state" and first_refund:
                del state["refunds"]
        run.checked(len(shop.ledger) == 1)
    return len(shop.ledger)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", help="the trace file to append to")
    parser.add_argument("--fault", choices=FAULTS, help="; ".join(f"{k} ({v})" for k, v in FAULTS.items()))
    parser.add_argument("--trials", type=int, default=1)
    parser.add_argument("--pace", type=float, default=0, help="seconds for each model call, to watch it live")
    args = parser.parse_args()
    recorder = Recorder(
        args.path, model="rules/1", sampling={"temperature": 0}, prompt_rev="refunds/1", tools_rev="shop/1"
    )
    for _ in range(args.trials):
        print(f"refunds issued: {handle_ticket(recorder, args.fault, args.pace)}")


if __name__ == "__main__":
    main()
