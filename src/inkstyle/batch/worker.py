"""The program that a worker process runs. It reads pickled calls on stdin and answers them on stdout."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading

IDLE_SECONDS = 1
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # a page makes many, and few cycles


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that a library prints is taken for an answer
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def answer(message: object) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    try:
        from inkstyle.batch.tasks import PageReader, attempt
    except Exception as error:
        answer(f"{type(error).__name__}: {error}")
        return
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answer(None)
    reader = PageReader()
    while True:
        try:
            request = requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            reader.close()  # its owner may want to delete the file
            request = requests.get()
        function, arguments = pickle.loads(request)
        answer(attempt(function, reader, *arguments))


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and this thread sees that even in the middle of a task."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
