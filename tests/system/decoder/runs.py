"""The records of a run that the model has coded."""

from . import layouts as f
from .arithmetic import mix, pick, u32
from .bodies import body
from .samples import sample
from .times import time
from .values import ID, KIND, PLAN, TASK


def cpu_and_task(m):
    before = m.cpus[m.last_cpu % 16]
    if m.guess():
        cpu = before.next
    else:
        cpu = m.number("cpu", 0)
        m.streak_key = u32(cpu)
        if cpu == before.followed:
            before.next = cpu
    m.last_cpu = before.followed = u32(cpu)
    m.cpu = m.cpus[cpu % 16]

    t = m.guessed(TASK, m.cpu.tasks, m.cpu.task + 1, m.cpu.task)
    m.tid, pid = u32(t), u32(t - (t >> 32))
    m.task = mix(0, m.tid or ~cpu)
    m.thread = m.threads[pick(m.task, 64)]
    m.cpu.tasks, m.cpu.task = mix(m.task, m.cpu.task), t
    m.found = {f.CPU: cpu, f.TID: m.tid << 32 | pid}


def kind_and_shape(m):
    k = m.guessed(KIND, m.thread.topics, m.thread.topic | 1)
    m.type, e, m.misc = k >> 32, (k >> 16) % 2**16, k % 2**16
    m.event = mix(m.type, e)
    m.topic = mix(m.event, m.misc)
    m.topics = mix(m.thread.topic, m.topic)
    i = e % (m.size // 16)
    if not m.guess():
        m.event_states.pop(i, None)
        m.event_states[i].shape = m.guessed(PLAN, 1)
    m.event_state = m.event_states[i]
    shape = m.event_state.shape
    m.fields = f.fields_of(m.type, (shape >> 2) % 2**25 if m.type == f.SAMPLE or shape & 2 else 0)


def record(m):
    cpu_and_task(m)
    kind_and_shape(m)
    m.place = mix(m.event, m.found[f.CPU] if f.CPU in m.fields else m.task)
    for i, field in enumerate((f.IDENTIFIER, f.ID, f.STREAM_ID)):
        if field in m.fields:
            m.found[field] = m.id = m.guessed(ID, m.place + i, m.event + i, m.id)
    if m.type == f.SAMPLE and m.event_state.shape:
        sample(m)
    else:
        time(m, m.topics)
        m.found[f.BODY] = body(m)

    m.end_streak()
    m.thread.topics, m.thread.topic, m.cpu.topic = m.topics, m.topic, m.topic
    m.work += 64
    while m.work // 1024 > m.taken:
        m.raw(8)
    return f.lay_out(m.type, m.misc, m.fields, m.found)


def records(m):
    """Of the run that the model has started."""
    m.end_streak()
    m.work = 0
    while True:
        m.streak_key, m.topic = m.topic, 0
        if not m.guess():
            return
        yield record(m)
