- job.metadata:
    namespace:
      good: [default, "", $X]
      bad: [a.b, "a{64}"]
    finalizers.0: {good: [example.com/keep], bad: [a b]}
    annotations:
      good: [{Example.com/Note: any text}, {a: "x{262143}"}]
      bad: [{a b: c}, {a: "x{262144}"}, {a: "x{134050}", b: "x{134050}"}]
    labels:
      good:
        - {a: ""}
        - {"a{63}": "a{63}"}
        - {AZ_az-0.9: AZ_az-0.9}
        - {"a{253}/b": c}
        - {a: $X}
      bad:
        - {"a{64}": b}
        - {"a{254}/b": c}
        - {/a: b}
        - {a/: b}
        - {a/b/c: d}
        - {Example.com/a: b}
        - {a b: c d}
        - {a: "a{64}", b: _a, c: a., d: a/b}
