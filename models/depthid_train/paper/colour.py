"""`depthid train colour`: pre-train a CNN on pictures of people, for split-rate transfer to depth."""

from depthid_train.datasets.colour import BODY_COLOUR, market
from depthid_train.datasets.loading import dataset_folder
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.networks.weights import write_tensors
from depthid_train.paper.stages import conditions, starting_weights, train_cnn
from depthid_train.recipes.schema import FrameRecipe
from depthid_train.training import processes
from depthid_train.training.frame_objective import training_set

COLOUR_WEIGHTS_FILE = "colour.safetensors"


def train_on_colour(job: Job) -> Report | None:
    """The result is weights for another recipe's `network.weights`, not a bundle."""
    job.refuse_model()
    recipe = job.recipe(FrameRecipe)
    protocol, weights = market(dataset_folder(job)), starting_weights(recipe)
    dataset = training_set(protocol, job, recipe.data, BODY_COLOUR)
    trained = train_cnn(recipe, dataset, weights, job.work)
    if processes.rank() != 0:
        return None
    path = job.destination() / COLOUR_WEIGHTS_FILE
    write_tensors(path, trained.objective.cnn.backbone.state_dict())
    stated = conditions(recipe, dataset) | {"backbone": recipe.network.backbone}
    return Report(
        "Pre-trained on colour", stated, [], {"weights": str(path)}, [f"Use it with --set network.weights={path}"]
    )
