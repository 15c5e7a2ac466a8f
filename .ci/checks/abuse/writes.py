"""Makes the writes of every command fail, and looks at what is left."""
import os
import pathlib
import resource
import signal
import subprocess

from inputs import EPSNET, native, table

NET, ROWS = native("net.json", 1, [(2, 1), (1, 2)], formula="x0", box="x0=0:1"), table("rows.csv", 10, 2)
OUT, EARLIER = pathlib.Path("out"), b"the earlier file"
OUT.mkdir()

WRITERS = [["export", NET, "-o", "out/net." + extension] for extension in "json onnx nnet lp mps safetensors c".split()] + [
    ["compile", "x^2", "--box", "x=0:1", "--eps", "0.1", "-o", "out/net.onnx"],
    ["gadget", "square", "-o", "out/net.json"],
    ["fit", ROWS, "--target", "y", "--alpha", "1", "--activation", "relu", "-o", "out/net.json"],
    ["report", NET, "-o", "out/report.html"],
    ["study", "depth", "--eps", "0.1,0.01", "--csv", "out/depth.csv", "--plot", "out/depth.svg"],
]
PRINTERS = [["info", NET], ["verify", NET, "--json"], ["eval", NET, ROWS], ["eval", NET, ROWS, "--json"], ["activations"],
            ["bounds", "pieces", "--width", "2"], ["completion", "bash"], ["--help"], ["--version"]]


def start(arguments, stdout=subprocess.DEVNULL, **options):
    return subprocess.Popen([EPSNET, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True, **options)


def finish(child):
    message = child.communicate()[1]
    return child.returncode, message


def contents():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


def prepare(arguments):
    """Runs a command for its files, and puts earlier ones in their place. Returns both."""
    for path in OUT.iterdir():
        path.unlink()
    assert finish(start(arguments))[0] == 0, arguments
    new = contents()
    for name in new:
        mark = new[name].splitlines(keepends=True)[0] if name.endswith(".h") else b""  # a header without it is a user's, and is kept
        (OUT / name).write_bytes(mark + EARLIER)
    return contents(), new


def check_full_disk(arguments):
    earlier, new = prepare(arguments)
    room = max(map(len, new.values())) - 1  # so that a smaller file beside it does fit
    status, message = finish(start(arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))))
    assert status == 2 and "cannot write out/" in message and contents() == earlier, (arguments, status, message)
    return new


def check_stdout(arguments):
    with open("/dev/full", "w") as full:
        status, message = finish(start(arguments, full))
    assert status == 2 and "cannot write the result" in message, (arguments, status, message)
    reader, writer = os.pipe()
    os.close(reader)
    assert finish(start(arguments, writer))[0] == -signal.SIGPIPE, arguments
    os.close(writer)


def writing():
    try:
        return any(path.stat().st_size > 0 for path in OUT.glob(".epsnet-*"))
    except FileNotFoundError:
        return False


def check_signals():
    """All commands write through one function, so the one with the longest write stands for them."""
    arguments = ["export", native("wide.json", 1, [(4000, 1), (4000, 1), (1, 1)], box="x0=0:1"), "-o", "out/net.onnx"]
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL:
        for _ in range(10):
            earlier, new = prepare(arguments)
            child = start(arguments, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            while child.poll() is None and not writing():
                pass
            child.send_signal(number)
            child.send_signal(number)
            status, left = finish(child)[0], contents()
            if left != new:  # else the signal came too late
                break
        if number == signal.SIGKILL:
            left = {name: left[name] for name in earlier}  # nothing can clear up after it
        assert left == earlier and status == (-number if number == signal.SIGKILL else 130), (number, status, list(left))


for command in WRITERS:
    whole = check_full_disk(command)
    check_stdout(command)
    assert contents() == whole, command  # the result is printed only after the files are in place
for command in PRINTERS:
    check_stdout(command)
check_signals()
print(f"{len(WRITERS)} writing and {len(PRINTERS)} printing commands kept their files whole")
