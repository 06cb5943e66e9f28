"""A TrainJob and its runtime are both admitted, and do not do what they say."""
