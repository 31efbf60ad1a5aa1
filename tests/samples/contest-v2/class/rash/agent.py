def agent(observation, action_mask):
    return -1 if action_mask[3:9].all() else action_mask.nonzero()[0][-1]
