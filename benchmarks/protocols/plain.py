"""The classical protocols' learners as scikit-learn's pipelines and searches would have them.

Each function gives the classes that each method answers for the held-out rows.
"""

from collections.abc import Callable, Sequence

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from ml.classical import selection, two_stage
from ml.classical.genetic import Genome, evolve
from ml.classical.genetic_svm import KEPT_VARIANCE, Inputs, Search, setting_of
from ml.classical.kernels import Shape
from ml.classical.maplsc import Maplsc
from ml.classical.ranking import RANKINGS, Selector
from ml.classical.rivals import FittedRival, Rival
from ml.classical.rows import Floats, Numbers, Rows
from ml.protocols.color_kmeans import methods as color
from ml.protocols.lip_color import methods as lips

# Counting, where the default would average shares, lets equal candidates tie exactly.
RIGHT_ANSWERS = make_scorer(accuracy_score, normalize=False)


def first_stages(
    evidence: color.Evidence, train: Rows, held: Floats, seed: int
) -> dict[color.Method, Numbers]:
    answers, folds = {}, _folds(train, two_stage.INNER_FOLDS, seed)
    for method in (each for each in color.METHODS if each.evidence is evidence):
        if method.shape is None:
            scaler = StandardScaler().fit(train.values)
            network = FittedRival(
                Rival.NETWORK, train.described_by(scaler.transform(train.values)), seed
            )
            answers[method] = network.answer(scaler.transform(held)).classes
        else:
            steps = make_pipeline(StandardScaler(), _svc(method.shape))
            search = GridSearchCV(
                steps, {"svc__C": two_stage.PENALTIES}, scoring=RIGHT_ANSWERS, cv=folds
            )
            answers[method] = search.fit(train.values, train.classes).predict(held)
    return answers


def genetic_svm(
    train: Rows, held: Floats, inputs: Inputs, search: Search, seed: int
) -> tuple[tuple[float, ...], Numbers]:
    """Also gives the mean fitness of each generation."""
    folds = _folds(train, search.folds, seed)
    steps = [SimpleImputer(strategy="median"), SMOTE(random_state=seed)]
    steps += [MinMaxScaler((-1, 1))] * (inputs is not Inputs.RAW)
    steps += [PCA(KEPT_VARIANCE)] * (inputs is Inputs.REDUCED)

    def pipeline(genome: Genome) -> Pipeline:
        setting = setting_of(genome)
        return make_pipeline(*steps, SVC(C=setting.penalty, gamma=setting.kernel.gamma))

    def fitness(genomes: Sequence[Genome]) -> list[float]:
        answers = (
            cross_val_predict(pipeline(each), train.values, train.classes, cv=folds)
            for each in genomes
        )
        return [accuracy_score(train.classes, each) for each in answers]

    evolution = evolve(fitness, 2, search, seed)
    final = pipeline(evolution.fittest).fit(train.values, train.classes)
    return evolution.mean, final.predict(held)


def compare_on_lips(train: Rows, held: Floats, seed: int) -> dict[lips.Method, Numbers]:
    answers = {}
    for selector in lips.SELECTIONS:
        inputs = _selected(selector, train, seed) if selector else StandardScaler()
        rows = train.described_by(inputs.fit_transform(train.values, train.classes))
        unseen = inputs.transform(held)
        for classifier in lips.Classifier:
            if classifier in (lips.Classifier.SVM, lips.Classifier.WEIGHTED_SVM):
                weights = None if classifier is lips.Classifier.SVM else "balanced"
                machine = _svc(Shape.QUADRATIC).set_params(class_weight=weights)
                found = machine.fit(rows.values, rows.classes).predict(unseen)
            elif classifier is lips.Classifier.MAPLSC:
                found = Maplsc.fit(rows).answer(unseen).classes
            else:
                found = FittedRival(Rival(classifier), rows, seed).answer(unseen).classes
            answers[lips.Method(selector, classifier)] = found
    return answers


def _selected(selector: Selector, train: Rows, seed: int) -> Pipeline:
    """scikit-learn has neither mRMR nor this information gain, so those rank as Glossa's do."""
    if selector is Selector.SVM_RFE:
        step, size = RFE(SVC(kernel="linear")), "select__n_features_to_select"
    else:
        step, size = SelectKBest(_merit(selector, train.count)), "select__k"
    steps = [("scale", StandardScaler()), ("select", step), ("svc", _svc(Shape.QUADRATIC))]
    grid = {size: sorted({min(each, train.values.shape[1]) for each in selection.SIZES})}
    folds = _folds(train, selection.INNER_FOLDS, seed)
    search = GridSearchCV(Pipeline(steps), grid, scoring=RIGHT_ANSWERS, cv=folds, refit=False)
    best = search.fit(train.values, train.classes).best_params_
    return Pipeline(steps[:-1]).set_params(**best)


def _merit(selector: Selector, count: int) -> Callable[[Floats, Numbers], Numbers]:
    def merit(values: Floats, classes: Numbers) -> Numbers:
        return -np.argsort(RANKINGS[selector](Rows(values, classes, classes.astype(str), count)))

    return merit


def _svc(shape: Shape) -> SVC:
    if shape is Shape.RBF:
        return SVC(gamma="auto")
    return SVC(kernel="poly", degree=int(shape), gamma="auto", coef0=int(shape is not Shape.LINEAR))


def _folds(train: Rows, count: int, seed: int) -> list[tuple[Numbers, Numbers]]:
    return [(fold.train, fold.scored) for fold in train.folds(count, seed)]
