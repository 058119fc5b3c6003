from tests.faults.suite import Suite


def test_nothing_is_lost_when_each_part_is_killed(installation):
    suite = Suite(installation.up(), installation.folder, rows=1500)
    rounds = [("import", "worker"), ("import", "postgres"), ("retrain", "redis"), ("index", "web")]
    for activity, fault in rounds:
        suite.run_round(activity, fault)
    assert suite.acknowledged
