"""Put a tracker into a ConvLab agent. It needs no NLU: it reads the text, and gives the policy acts."""

from convlab.dialog_agent import PipelineAgent
from convlab.policy import Policy

from convlab_topk_dst import TopKDST


class AskForWhatIsMissing(Policy):
    """Stands for your policy."""

    def predict(self, state):
        train = state["belief_state"]["train"]
        missing = [slot for slot in ("departure", "destination", "day") if not train[slot]]
        return [["request", "train", missing[0], ""]] if missing else [["offerbook", "train", "", ""]]


agent = PipelineAgent(None, TopKDST(), AskForWhatIsMissing(), None, name="sys")

for utterance in ("I need a train to Ely.", "I'm leaving from Cambridge.", "On Sunday, after 4:52 pm."):
    answer = agent.response(utterance)
    print(f"user:   {utterance}\nheard:  {agent.dst.state['user_action']}\nsystem: {answer}\n")
