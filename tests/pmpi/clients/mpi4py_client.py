"""mpi4py loads its MPI privately, after the drop-in. Runs on two ranks."""

from array import array

from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
in_turn = MPI.INT.Create_resized(0, 8).Commit()
file = MPI.File.Open(MPI.COMM_WORLD, "output", MPI.MODE_CREATE | MPI.MODE_RDWR)
file.Set_view(4 * rank, MPI.INT, in_turn)
file.Write_all(array("i", range(rank, 1000, 2)))
file.Set_view(4000, MPI.INT)
file.Write_ordered(array("i", [1000 + rank]))
file.Iwrite_at(2 + rank, array("i", [1002 + rank])).Wait()
file.Sync()
file.Set_view(0, MPI.INT)
found = array("i", [-1] * 1004)
status = MPI.Status()
file.Read_all(found, status)
assert status.Get_count(MPI.INT) == 1004
assert list(found) == list(range(1004))
try:
    file.Seek(-1)
except MPI.Exception as error:
    assert error.Get_error_class() != MPI.SUCCESS
else:
    raise AssertionError("a negative seek succeeded")
file.Close()
