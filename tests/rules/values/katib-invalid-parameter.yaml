- experiment.spec.parameters.0:
    name: {good: [--lr], bad: [null]}
    parameterType: {good: [int, double, unknown], bad: [null, float]}
    feasibleSpace.distribution: {good: [uniform, logUniform, normal, logNormal, unknown, ""], bad: [loguniform]}
