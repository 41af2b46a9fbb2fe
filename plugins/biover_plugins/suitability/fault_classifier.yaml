use: fault_classifier
