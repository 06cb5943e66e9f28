- pytorchjob.metadata.name:
    good: [a, a1, "a{63}"]
    bad: [1a, a.b, "a{64}"]
