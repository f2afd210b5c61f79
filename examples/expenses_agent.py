"""A pydantic-ai agent that fails two steps after a misread receipt, traced to a file as it runs.

    pip install 'pydantic-ai-slim[openai]'
    pip install --pre opentelemetry-sdk opentelemetry-exporter-otlp-json-file
    tracetui traces.jsonl                             # in one terminal
    python examples/expenses_agent.py traces.jsonl    # in another

The model is scripted, so it needs no key and no network.
"""

import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from scripted_model import Reply, scripted_model

REPLIES: list[Reply] = [
    [("fetch_report", {"report_id": "EXP-20417"})],
    [("read_receipt", {"receipt_id": "RCP-88213"})],
    [("convert_to_usd", {"amount": 7840.5, "currency": "EUR"})],
    [("reimburse", {"employee_id": "E-30952", "amount_usd": 8467.74})],
]


def fetch_report(report_id: str) -> dict:
    return {"report_id": report_id, "employee_id": "E-30952", "receipts": ["RCP-88213"]}


def read_receipt(receipt_id: str) -> dict:
    return {
        "merchant": {"value": "Hotel Aurora", "confidence": 0.97},
        "total": {"value": 7840.5, "confidence": 0.41},
        "currency": {"value": "EUR", "confidence": 0.95},
    }


def convert_to_usd(amount: float, currency: str) -> dict:
    return {"amount_usd": round(amount * 1.08, 2)}


def reimburse(employee_id: str, amount_usd: float) -> str:
    if amount_usd > 2000:
        raise ValueError(f"{amount_usd} is over the limit for one report")
    return "paid"


def main(path: str) -> None:
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(path)))
    trace.set_tracer_provider(provider)
    Agent.instrument_all()

    with scripted_model(REPLIES, pause=1.0) as url:
        agent = Agent(
            OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=url, api_key="unused")),
            name="expenses",
            instructions="You reimburse expense reports, in US dollars.",
            tools=[fetch_report, read_receipt, convert_to_usd, reimburse],
        )
        agent.run_sync("Please reimburse report EXP-20417.")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "traces.jsonl")
