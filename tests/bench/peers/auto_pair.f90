! The driven pair for AUTO-07p. The state is (theta1, theta2, omega1, omega2) and the parameters are
! (I, Ic, k, damping). The starting orbit comes from a data file and the parameters from the constants file.
subroutine func(ndim, u, icp, par, ijac, f, dfdu, dfdp)
  implicit none
  integer, intent(in) :: ndim, icp(*), ijac
  double precision, intent(in) :: u(ndim), par(*)
  double precision, intent(out) :: f(ndim)
  double precision, intent(inout) :: dfdu(ndim, ndim), dfdp(ndim, *)
  double precision :: spring

  spring = par(3) * (u(1) - u(2))
  f(1:2) = u(3:4)
  f(3) = par(1) + par(2) - par(4) * u(3) - sin(u(1)) - spring
  f(4) = par(1) - par(2) - par(4) * u(4) - sin(u(2)) + spring
  if (ijac == 0) return

  dfdu(1, :) = [0d0, 0d0, 1d0, 0d0]
  dfdu(2, :) = [0d0, 0d0, 0d0, 1d0]
  dfdu(3, :) = [-cos(u(1)) - par(3), par(3), -par(4), 0d0]
  dfdu(4, :) = [par(3), -cos(u(2)) - par(3), 0d0, -par(4)]
  if (ijac == 1) return

  dfdp(:, 1) = [0d0, 0d0, 1d0, 1d0]
end subroutine func

! AUTO links against these five, whether or not a problem uses them.
subroutine stpnt
end subroutine stpnt

subroutine bcnd
end subroutine bcnd

subroutine icnd
end subroutine icnd

subroutine fopt
end subroutine fopt

subroutine pvls
end subroutine pvls
