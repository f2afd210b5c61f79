"""Lines of work for constructed runs, so that no score rests on one set of names."""

from msgspec import Struct


class Domain(Struct):
    job: str
    lookups: list[str]
    actions: list[str]
    id_fields: list[str]
    id_shapes: list[str]
    """`#` is a digit and `^` a letter."""
    amount_fields: list[str]
    measure_fields: list[str]
    choices: list[str]


def _domain(job: str, *lists: str) -> Domain:
    return Domain(job, *(names.split() for names in lists))


DOMAINS = [
    _domain(
        "You arrange freight for a shipping line.",
        "track_container read_manifest port_schedule customs_record weigh_bridge carrier_rates yard_map",
        "book_berth release_cargo file_declaration reroute_load",
        "container_id booking_ref manifest_no vessel_code seal_id",
        "MSKU####### BK-###### mf_^^#####",
        "freight_charge duty_amount storage_fee handling_cost surcharge",
        "gross_weight_kg volume_litres distance_km",
        "door_to_door port_to_port less_than_load",
    ),
    _domain(
        "You handle billing for a clinic.",
        "findPatient readChart listVisits insurerLookup labResults scanReferral pharmacyStock",
        "submitInvoice orderTest scheduleVisit issueRefill",
        "patientId visitRef policyNumber orderId referralId",
        "PT###### V-#####-^^ rx#######",
        "copayAmount visitCost labFee balanceDue coveredAmount",
        "doseMg plateletCount infusionMl",
        "follow_up walk_in same_day",
    ),
    _domain(
        "You look after a company's cloud accounts.",
        "describe-instance list-volumes read-metrics billing-export dns-lookup parse-config audit-log",
        "resize-volume attach-disk rotate-cert set-budget",
        "instance volume snapshot cluster image",
        "i-0#^##^#### vol-####^^## snap_#######",
        "compute_usd egress_usd monthly_spend credit_usd support_usd",
        "size_gib iops queue_depth",
        "read_only multi_zone on_demand",
    ),
    _domain(
        "Du bearbeitest Bestellungen für einen Großhändler.",
        "kunde_suchen lager_abfragen beleg_lesen preisliste lieferstatus konto_auszug katalog",
        "bestellung_anlegen gutschrift_buchen versand_melden rechnung_senden",
        "kundennummer beleg artikel lieferschein auftrag",
        "KD-###### ^^^##### B####/###",
        "betrag nettopreis frachtkosten rabatt pfand",
        "gewicht_g laenge_mm bestand",
        "auf_rechnung per_nachnahme frei_haus",
    ),
    _domain(
        "You run payroll and expenses.",
        "hr.employee ledger.query receipts.extract timesheet.get bank.status tax.tables docs.search",
        "payroll.post expense.approve transfer.create ledger.adjust",
        "employee_key report_id account_ref batch_id cost_centre",
        "E####### exp_####^^## ACC-###-####",
        "gross_pay travel_total meal_total withheld allowance",
        "minutes_worked mileage points",
        "part_time fixed_term paid_leave",
    ),
]
