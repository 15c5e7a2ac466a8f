(* Taylor series with Lagrange's remainder, as lists of enclosures of their coefficients. *)
From Epsnet Require Export Curve.
From Coquelicot Require Hierarchy Derive AutoDerive.
From Interval Require Taylor.

Section Series.
Import (canonicals, coercions) Hierarchy.
Import Derive AutoDerive.

(* y is a polynomial in h, with a coefficient from each interval. *)
Inductive expands (h : R) : list I.type -> R -> Prop :=
| expands_last A a : a ∈ A -> expands h [A] a
| expands_cons A a rest y : a ∈ A -> expands h rest y -> expands h (A :: rest) (a + h * y).

(* Given enclosures of the derivatives at the centre and on the whole range, the coefficients from the k-th on. *)
Fixpoint coefficients (at_centre on_range : nat -> I.type) (k : nat) (factorial : Z) (more : nat) : list I.type :=
  match more with
  | O => [div (on_range k) (of_Z factorial)]
  | S more => div (at_centre k) (of_Z factorial) :: coefficients at_centre on_range (S k) (factorial * Z.of_nat (S k)) more
  end.

Definition series (derivatives : I.type -> nat -> I.type) (degree : nat) (X : I.type) :=
  coefficients (derivatives (middle X)) (derivatives X) 0 1 (S degree).

Lemma middle_within x X : x ∈ X -> middle_value X ∈ X.
Proof.
  intros H. destruct (I.midpoint_correct X (ex_intro _ x H)) as [E C]. rewrite E in C. exact C.
Qed.

(* On X, each function of D is the derivative of the one before, and they have the given enclosures. *)
Definition differentiates (D : nat -> R -> R) (derivatives : I.type -> nat -> I.type) X :=
  (forall k t, t ∈ X -> is_derive (D k) t (D (S k) t)) /\ forall k t T, t ∈ X -> t ∈ T -> D k t ∈ derivatives T k.

Definition taylor (D : nat -> R -> R) (k : nat) (z : R) := D k z / INR (fact k).

(* The series about z without its first k terms, over (x − z)ᵏ. For the sine, with k = 1 and z = 0, that is sin x/x. *)
Fixpoint tail (D : nat -> R -> R) (k : nat) (z x : R) :=
  match k with O => D O x | S j => if Req_EM_T x z then taylor D k z else (tail D j z x - taylor D j z) / (x - z) end.

Lemma tail_at_knot D k z : tail D k z z = taylor D k z.
Proof. destruct k; cbn [tail]; [unfold taylor; simpl; field | now destruct Req_EM_T]. Qed.

Lemma tail_step D k z x : tail D k z x = taylor D k z + (x - z) * tail D (S k) z x.
Proof. cbn [tail]. destruct Req_EM_T as [->|]; [rewrite tail_at_knot; ring | field; lra]. Qed.

Lemma tail_mean D derivatives X k z x : differentiates D derivatives X -> z ∈ X -> x ∈ X -> exists t, t ∈ X /\ tail D k z x = taylor D k t.
Proof.
  intros [Derive _] Hz Hx. destruct (Req_dec z x) as [<-|Differ]; [eauto using tail_at_knot|].
  destruct k as [|k]; [exists x; now rewrite <- tail_at_knot|].
  destruct (Taylor.Cor_Taylor_Lagrange (Rmin z x) (Rmax z x) k D) with (x0 := z) (x := x) as (t & E & B);
    auto using Rmin_l, Rmin_r, Rmax_l, Rmax_r.
  { intros j t _. unfold Rmin, Rmax. destruct Rle_dec; intros; apply is_derive_Reals, Derive, (convex_in z x); auto. }
  exists t. split; [apply (convex_in z x); trivial; specialize (B Differ); lra|].
  apply (Rmult_eq_reg_r ((x - z) ^ S k)); [|apply pow_nonzero; lra]. unfold taylor. rewrite <- E. clear.
  induction k as [|k IH]; cbn [sum_f_R0]; [change (D O x) with (tail D O z x); rewrite (tail_step D O) | rewrite (tail_step D (S k)) in IH];
    unfold taylor in *; cbn [pow] in *; lra.
Qed.

Lemma taylor_in D derivatives X k t T : differentiates D derivatives X -> t ∈ X -> t ∈ T ->
  taylor D k t ∈ div (derivatives T k) (of_Z (Z.of_nat (fact k))).
Proof. intros [_ Enclose] ? ?. unfold taylor. rewrite INR_IZR_INZ. enclose. Qed.

Lemma tail_expands D derivatives X z x Z more : differentiates D derivatives X -> z ∈ X -> z ∈ Z -> x ∈ X ->
  forall k, expands (x - z) (coefficients (derivatives Z) (derivatives X) k (Z.of_nat (fact k)) more) (tail D k z x).
Proof.
  intros H Hz HZ Hx. induction more as [|more IH]; intros k; cbn [coefficients].
  - destruct (tail_mean _ _ _ k _ _ H Hz Hx) as (t & Ht & ->). now apply expands_last, (taylor_in _ _ X).
  - rewrite tail_step, <- Nat2Z.inj_mul, Nat.mul_comm. apply expands_cons, (IH (S k)). now apply (taylor_in _ _ X).
Qed.

Lemma series_expands D derivatives degree x X : x ∈ X -> differentiates D derivatives X ->
  expands (x - middle_value X) (series derivatives degree X) (D O x).
Proof. intros Hx H. exact (tail_expands _ _ _ _ _ _ (S degree) H (middle_within _ _ Hx) (middle_in X) Hx O). Qed.

Definition exp_derivatives X := let value := enclose_function Exp X in fun _ : nat => value.

(* The derivatives of a sine or a cosine go round in four steps. *)
Fixpoint rotate {A} (negate : A -> A) (f slope : A) (k : nat) := match k with O => f | S k => rotate negate slope (negate f) k end.

Lemma rotate_in k : forall f s F S, f ∈ F -> s ∈ S -> rotate Ropp f s k ∈ rotate I.neg F S k.
Proof. induction k; simpl; auto with enclose. Qed.

Lemma rotate_derive t k : forall f s : R -> R, is_derive f t (s t) -> is_derive s t (- f t) ->
  is_derive (fun t => rotate Ropp (f t) (s t) k) t (rotate Ropp (f t) (s t) (S k)).
Proof. induction k; intros f s Hf Hs; trivial. apply (IHk s (fun t => - f t)); trivial. exact (is_derive_opp _ _ _ Hf). Qed.

Definition sin_derivatives X := rotate I.neg (enclose_function Sin X) (enclose_function Cos X).
Definition cos_derivatives X := rotate I.neg (enclose_function Cos X) (I.neg (enclose_function Sin X)).

(* For x > 0, each derivative of x^e is the one before, times (e − k)/x. *)
Fixpoint power_derivative (e : R) (k : nat) (x : R) := match k with O => Rpower x e | S k => power_derivative e k x * (e - INR k) / x end.

Definition power_derivatives (e : Q) X :=
  let value := enclose_power false e X in
  let E := of_Q e in
  fix next k := match k with O => value | S k => div (mul (next k) (sub E (of_Z (Z.of_nat k)))) X end.

Lemma power_derivative_in e k x X : 0 < x -> x ∈ X -> power_derivative (Q2R e) k x ∈ power_derivatives e X k.
Proof.
  intros L H. induction k; cbn [power_derivative]; [rewrite <- (power_positive false); [apply power_in|]; trivial|].
  rewrite INR_IZR_INZ. apply div_in; trivial. apply mul_in; enclose.
Qed.

Lemma power_derivative_derive e k x : 0 < x -> is_derive (power_derivative e k) x (power_derivative e (S k) x).
Proof.
  intros L. induction k; [simpl; unfold Rpower; auto_derive; trivial; field; lra|].
  change (is_derive (fun x => power_derivative e k x * (e - INR k) / x) x (power_derivative e (S k) x * (e - INR (S k)) / x)).
  auto_derive; [repeat split; [eexists; exact IHk | lra]|].
  rewrite (derivative_is _ _ _ IHk), S_INR. cbn [power_derivative]. field. lra.
Qed.

Definition ln_derivatives X :=
  let slope := power_derivatives (-1) X in
  fun k => match k with O => enclose_function Ln X | S k => slope k end.

(* The derivative of atan is the imaginary part of 1/(x − i). Each later one multiplies that complex number by −k/(x − i). *)
Fixpoint atan_parts (k : nat) (x : R) : R * R :=
  match k with
  | O => (x / (x * x + 1), 1 / (x * x + 1))
  | S j => let z := atan_parts j x in let scale := - INR k / (x * x + 1) in (scale * (fst z * x - snd z), scale * (fst z + snd z * x))
  end.

Definition atan_derivatives X :=
  let size := add (I.sqr prec X) one in
  let parts := fix parts k :=
    match k with
    | O => (div X size, div one size)
    | S j => let z := parts j in let scale := div (I.neg (of_Z (Z.of_nat k))) size in
             (mul scale (sub (mul (fst z) X) (snd z)), mul scale (add (fst z) (mul (snd z) X)))
    end in
  fun k => match k with O => enclose_function Atan X | S k => snd (parts k) end.

Lemma atan_parts_derive x k :
  is_derive (fun x => fst (atan_parts k x)) x (fst (atan_parts (S k) x)) /\
  is_derive (fun x => snd (atan_parts k x)) x (snd (atan_parts (S k) x)).
Proof.
  assert (N : x * x + 1 <> 0) by nra. induction k as [|k [Re Im]]; [simpl; split; auto_derive; trivial; now field|].
  assert (Next : forall (re im : R -> R) n, let scale x := - n / (x * x + 1) in
    is_derive re x (scale x * (re x * x - im x)) -> is_derive im x (scale x * (re x + im x * x)) ->
    let re' x := scale x * (re x * x - im x) in let im' x := scale x * (re x + im x * x) in
    is_derive re' x (- (n + 1) / (x * x + 1) * (re' x * x - im' x)) /\ is_derive im' x (- (n + 1) / (x * x + 1) * (re' x + im' x * x))).
  { cbv zeta. intros re im n A B.
    split; (auto_derive; [repeat split; trivial; eexists; eassumption|]); rewrite (derivative_is _ _ _ A), (derivative_is _ _ _ B); now field. }
  specialize (Next _ _ (INR (S k)) Re Im). rewrite <- S_INR in Next. exact Next.
Qed.

(* Two successive derivatives of the slope of erf. They follow the recurrence of Hermite's polynomials. *)
Fixpoint hermite (k : nat) (x : R) : R * R :=
  match k with O => (0, erf_scale * bell x) | S j => let z := hermite j x in (snd z, -2 * (x * snd z + INR j * fst z)) end.

Definition erf_derivatives X :=
  let slope := mul enclose_erf_scale (enclose_bell X) in
  let parts := fix parts k :=
    match k with
    | O => (I.zero, slope)
    | S j => let z := parts j in (snd z, mul (of_Z (-2)) (add (mul X (snd z)) (mul (of_Z (Z.of_nat j)) (fst z))))
    end in
  fun k => match k with O => erf_near X | S k => snd (parts k) end.

Lemma hermite_derive x k : is_derive (fun x => snd (hermite k x)) x (snd (hermite (S k) x)).
Proof.
  enough (is_derive (fun x => snd (hermite k x)) x (snd (hermite (S k) x)) /\
          is_derive (fun x => INR k * fst (hermite k x)) x (INR k * snd (hermite k x))) by tauto.
  induction k as [|k [A B]]; [simpl; unfold bell; split; auto_derive; trivial; ring|]. split; [|now apply is_derive_scal].
  rewrite (eq_refl : snd (hermite (S (S k)) x) = -2 * (x * snd (hermite (S k) x) + INR (S k) * snd (hermite k x))), S_INR.
  set (f x := snd (hermite k x)) in *. set (h x := INR k * fst (hermite k x)) in *.
  apply (is_derive_ext (fun x => -2 * (x * f x + h x))); [trivial|]. auto_derive; [repeat split; eexists; eassumption|].
  rewrite (derivative_is f _ _ A), (derivative_is h _ _ B). unfold f. ring.
Qed.

Definition derivative (f : function) (k : nat) : R -> R :=
  match f, k with
  | Exp, _ => exp
  | Sin, _ => fun t => rotate Ropp (sin t) (cos t) k
  | Cos, _ => fun t => rotate Ropp (cos t) (- sin t) k
  | _, O => function_value f
  | Ln, S k => power_derivative (Q2R (-1)) k
  | Atan, S k => fun t => snd (atan_parts k t)
  | Erf, S k => fun t => snd (hermite k t)
  end.

Definition derivatives (f : function) :=
  match f with
  | Exp => exp_derivatives | Ln => ln_derivatives | Sin => sin_derivatives | Cos => cos_derivatives | Atan => atan_derivatives
  | Erf => erf_derivatives
  end.

Definition is_smooth (f : function) X := match f with Ln => is_positive X | _ => true end.
Definition function_series (f : function) (degree : nat) X := if is_smooth f X then Some (series (derivatives f) degree X) else None.

Lemma derivative_0 f x : derivative f 0 x = function_value f x.
Proof. now destruct f. Qed.

Lemma Some_equal {A} (a b : A) : Some a = Some b -> a = b.
Proof. congruence. Qed.

Lemma function_differentiates f X : is_smooth f X = true -> differentiates (derivative f) (derivatives f) X.
Proof.
  intros P. destruct f; unfold derivative; cbn [derivatives function_value is_smooth] in *.
  - split; intros; [auto_derive; trivial; ring | now apply (function_in Exp)].
  - split.
    + intros [|k] t Ht; apply (positive_in _ _ P) in Ht; [|now apply power_derivative_derive].
      auto_derive; trivial. simpl. rewrite <- (power_positive true), Q2R_whole, power_inverse by trivial. ring.
    + intros [|k] t T Ht HT; [now apply (function_in Ln) | apply power_derivative_in; eauto using positive_in].
  - split; intros.
    + apply (rotate_derive t k sin cos); auto_derive; trivial; ring.
    + apply rotate_in; [now apply (function_in Sin) | now apply (function_in Cos)].
  - split; intros.
    + apply (rotate_derive t k cos (fun t => - sin t)); auto_derive; trivial; ring.
    + apply rotate_in; [now apply (function_in Cos) | now apply neg_in, (function_in Sin)].
  - split.
    + intros [|k] t _; [|apply atan_parts_derive]. auto_derive; trivial. simpl. field. nra.
    + intros [|k] t T _ HT; [now apply (function_in Atan)|]. unfold atan_derivatives. cbv zeta.
      match goal with |- snd ?z ∈ snd ?Z => enough (fst z ∈ fst Z /\ snd z ∈ snd Z) by tauto end.
      assert (Square := sqr_in _ _ HT).
      induction k as [|k [Re Im]]; cbn [atan_parts fst snd]; rewrite ?INR_IZR_INZ; split; enclose.
  - split.
    + intros [|k] t _; [apply erf_derive | apply hermite_derive].
    + intros [|k] t T _ HT; [now apply erf_near_in|]. unfold erf_derivatives. cbv zeta.
      match goal with |- snd ?z ∈ snd ?Z => enough (fst z ∈ fst Z /\ snd z ∈ snd Z) by tauto end.
      assert (Bell := bell_in _ _ HT). assert (Scale := erf_scale_in).
      induction k as [|k [Before Last]]; cbn [hermite fst snd]; rewrite ?INR_IZR_INZ; split; enclose.
Qed.

Lemma function_expands f degree x X s : x ∈ X -> function_series f degree X = Some s -> expands (x - middle_value X) s (function_value f x).
Proof.
  intros H. unfold function_series. destruct is_smooth eqn:P; [intros <-%Some_equal | easy].
  rewrite <- derivative_0. now apply series_expands, function_differentiates.
Qed.

Lemma power_expands odd e degree x X : x ∈ X -> is_positive X = true ->
  expands (x - middle_value X) (series (power_derivatives e) degree X) (power odd (Q2R e) x).
Proof.
  intros H P. rewrite power_positive by eauto using positive_in.
  apply (series_expands (power_derivative (Q2R e))); [|split]; eauto using power_derivative_derive, power_derivative_in, positive_in.
Qed.

End Series.

Global Opaque series function_series derivatives.
