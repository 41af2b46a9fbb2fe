"""Wong, Sanderson and Lovell (2009): pose synthesis by regression, PCA features and joined mixtures."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("pose_regression", "augment", f"{__name__}.synthesiser:PoseRegression"),
        Component("pca", "extract", f"{__name__}.pca:Pca"),
        Component("gmm_join", "score", f"{__name__}.scorer:GmmJoin"),
    ]
