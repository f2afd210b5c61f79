import queue
import threading
from functools import partial

from tests.ui.desk import DEADLINE
from tracetui.ui.jobs import Lane


def delivered(*requests):
    """The results of (key, version) requests that were all made while the first was at work."""
    posted, results, started, gate = queue.SimpleQueue(), [], threading.Event(), threading.Event()
    lane = Lane(posted.put, results.append)

    def work(request):
        started.set()
        gate.wait(DEADLINE)
        yield request
        done.wait(DEADLINE)

    done = threading.Event()
    for request in requests:
        lane.ask(request[0], partial(work, request), results.append, version=request[1])
        started.wait(DEADLINE)
    gate.set()
    while requests[-1] not in results:
        posted.get(timeout=DEADLINE)()
        done.set()
    return results


def test_a_new_key_drops_the_stale_result_and_skips_those_between():
    assert delivered(("a", 1), ("b", 1), ("c", 1)) == [("c", 1)]


def test_fresher_data_does_not_starve_the_answer_in_hand():
    assert delivered(("a", 1), ("a", 2), ("a", 3)) == [("a", 1), ("a", 3)]
