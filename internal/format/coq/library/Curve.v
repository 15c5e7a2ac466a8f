(* Curves. A curve is Φ(s, w) = linear·s + offset·w + Σ weight·relu(slope·(s − knot·w)). With w = 1 it is a polyline in s,
   and otherwise it is that polyline's perspective. It is linear on each piece between two knots. *)
From Epsnet Require Export Polynomial.

Inductive hinge := Hinge (weight slope knot : Q).
Inductive curve := Polyline (linear offset : Q) (hinges : list hinge).

Definition relu (x : R) := Rmax x 0.
Definition hinge_sum (s w : R) := fold_right (fun '(Hinge c a k) v => Q2R c * relu (Q2R a * (s - Q2R k * w)) + v) 0.
Definition curve_value '(Polyline linear offset hinges) (s w : R) := Q2R linear * s + Q2R offset * w + hinge_sum s w hinges.

Ltac by_relu := unfold relu, Rmax; repeat destruct Rle_dec.

(* Since relu(−y) = relu(y) − y, a curve is also a·s + b·w + Σ jump·relu(s − knot·w). *)
Definition jumps := list (Q * Q).
Definition jump_sum (s w : R) : jumps -> R := fold_right (fun '(j, k) v => Q2R j * relu (s - Q2R k * w) + v) 0.

Fixpoint rising (a b : Q) (hinges : list hinge) : Q * Q * jumps :=
  match hinges with
  | [] => (a, b, [])
  | Hinge c slope k :: rest =>
      let '(a, b, js) := rising a b rest in
      let j := product_Q c slope in
      if Qle_bool 0 slope then (a, b, (j, k) :: js) else (sum_Q a j, sum_Q b (- product_Q j k), (- j, k)%Q :: js)
  end.

Lemma Qle_bool_value p q : if Qle_bool p q then Q2R p <= Q2R q else Q2R q < Q2R p.
Proof.
  destruct Qle_bool eqn:L; [now apply Qle_Rle, Qle_bool_iff|].
  apply Qlt_Rlt, Qnot_le_lt. rewrite <- Qle_bool_iff. congruence.
Qed.

Lemma rising_value a b hinges s w :
  let '(a', b', js) := rising a b hinges in curve_value (Polyline a b hinges) s w = Q2R a' * s + Q2R b' * w + jump_sum s w js.
Proof.
  simpl. induction hinges as [|[c slope k] rest IH]; simpl; trivial. destruct rising as [[a' b'] js].
  assert (L := Qle_bool_value 0 slope). rewrite Q2R_0 in L. set (y := s - Q2R k * w).
  destruct Qle_bool; simpl; fold y; rewrite ?sum_Q_value, ?Q2R_opp, !product_Q_value.
  - replace (relu (Q2R slope * y)) with (Q2R slope * relu y) by (by_relu; nra). lra.
  - replace (relu (Q2R slope * y)) with (Q2R slope * (y - relu y)) by (by_relu; nra). unfold y. lra.
Qed.

(* The slopes along s and along w that the jumps add, if just those with some knots are on. *)
Definition along_s (on : R -> bool) : jumps -> R := fold_right (fun '(j, k) v => (if on (Q2R k) then Q2R j else 0) + v) 0.
Definition along_w (on : R -> bool) : jumps -> R := fold_right (fun '(j, k) v => (if on (Q2R k) then - Q2R j * Q2R k else 0) + v) 0.
Definition is_on (s w k : R) : bool := if Rlt_dec 0 (s - k * w) then true else false.

Lemma jump_sum_linear s w js : jump_sum s w js = along_s (is_on s w) js * s + along_w (is_on s w) js * w.
Proof. induction js as [|[j k] js IH]; simpl; [ring|]. rewrite IH. unfold is_on. destruct Rlt_dec; by_relu; nra. Qed.

(* A piece holds the ratios s/w at which it applies, and the curve's two slopes there. *)
Inductive piece := Piece (cell slope offset : I.type).

Fixpoint pieces_from (from : I.type) (a b : Q) (js : jumps) : list piece :=
  match js with
  | [] => [Piece from (of_Q a) (of_Q b)]
  | (j, k) :: rest =>
      let knot := of_Q k in
      Piece (I.meet from (I.lower_extent knot)) (of_Q a) (of_Q b) ::
      pieces_from (I.upper_extent knot) (sum_Q a j) (sum_Q b (- product_Q j k)) rest
  end.

Fixpoint sorted (js : jumps) :=
  match js with (_, k) :: ((_, next) :: _) as rest => Qle_bool k next && sorted rest | _ => true end.

Definition pieces '(Polyline linear offset hinges) : list piece :=
  let '(a, b, js) := rising linear offset hinges in
  if sorted js then pieces_from I.whole a b js else [Piece I.whole I.whole I.whole].

(* If the knots that are on are those below some point, the slopes are those of a piece, which holds each such point. *)
Definition is_threshold (on : R -> bool) (t : R) := forall k, if on k then k <= t else t <= k.

Lemma pieces_from_cover on (Falls : forall k l, k <= l -> on k = false -> on l = false) js : forall from a b, sorted js = true ->
  exists cell A B, In (Piece cell A B) (pieces_from from a b js) /\ Q2R a + along_s on js ∈ A /\ Q2R b + along_w on js ∈ B /\
    forall t, is_threshold on t -> t ∈ from -> t ∈ cell.
Proof.
  induction js as [|[j k] js IH]; intros from a b S.
  { exists from, (of_Q a), (of_Q b). simpl. rewrite !Rplus_0_r. auto with enclose. }
  destruct (on (Q2R k)) eqn:On.
  - destruct (IH (I.upper_extent (of_Q k)) (sum_Q a j) (sum_Q b (- product_Q j k))) as (cell & A & B & Hin & HA & HB & Hcell).
    { destruct js as [|[]]; trivial. apply andb_prop in S. apply S. }
    exists cell, A, B. rewrite sum_Q_value, ?Q2R_opp, ?product_Q_value in *. simpl. rewrite On. repeat split; auto.
    + apply (inside_eq _ _ _ HA). ring.
    + apply (inside_eq _ _ _ HB). ring.
    + intros t T _. apply Hcell; trivial. specialize (T (Q2R k)). rewrite On in T. exact (above_in _ _ _ (of_Q_in k) T).
  - assert (Off : along_s on ((j, k) :: js) = 0 /\ along_w on ((j, k) :: js) = 0).
    { clear IH. revert j k S On. induction js as [|[i l] js IH]; intros j k S On; simpl; rewrite On; [lra|].
      apply andb_prop in S. destruct S as [L S]. assert (V := Qle_bool_value k l). rewrite L in V.
      specialize (IH i l S (Falls _ _ V On)). simpl in IH. lra. }
    destruct Off as [-> ->]. rewrite !Rplus_0_r. do 3 eexists. split; [now left|]. repeat split; try apply of_Q_in.
    intros t T H. apply meet_in; trivial. specialize (T (Q2R k)). rewrite On in T. exact (below_in _ _ _ (of_Q_in k) T).
Qed.

Definition gradient '(Polyline linear offset hinges) (on : R -> bool) : R * R :=
  let '(a, b, js) := rising linear offset hinges in (Q2R a + along_s on js, Q2R b + along_w on js).

Lemma pieces_cover c on : (forall k l, k <= l -> on k = false -> on l = false) ->
  exists cell A B, In (Piece cell A B) (pieces c) /\ fst (gradient c on) ∈ A /\ snd (gradient c on) ∈ B /\
    forall t, is_threshold on t -> t ∈ cell.
Proof.
  intros Falls. destruct c as [linear offset hinges]. unfold pieces, gradient. destruct rising as [[a b] js]. destruct sorted eqn:S.
  - destruct (pieces_from_cover on Falls js I.whole a b S) as (cell & A & B & Hin & HA & HB & Hcell).
    exists cell, A, B. auto 6 using whole_in.
  - do 3 eexists. split; [now left|]. auto using whole_in.
Qed.

Lemma is_on_falls s w : 0 <= w -> forall k l, k <= l -> is_on s w k = false -> is_on s w l = false.
Proof. intros W k l L. unfold is_on. repeat destruct Rlt_dec; trivial. nra. Qed.

Lemma is_on_threshold t w : 0 < w -> is_threshold (is_on (t * w) w) t.
Proof. intros W k. unfold is_on. destruct Rlt_dec; nra. Qed.

(* The hull of f over the pieces that meet T, each with its part of T. *)
Definition over_pieces (f : I.type -> I.type -> I.type -> I.type) (ps : list piece) (T : I.type) :=
  hull_of (fun '(Piece cell A B) => let part := I.meet cell T in if I.is_empty part then I.empty else f part A B) ps.

Lemma over_pieces_in f ps T cell A B t v :
  In (Piece cell A B) ps -> t ∈ cell -> t ∈ T -> (forall part, t ∈ part -> v ∈ f part A B) -> v ∈ over_pieces f ps T.
Proof.
  intros Hin Hc HT H. apply (hull_of_in _ _ _ _ Hin). cbv zeta. rewrite (not_empty_in t) by enclose. apply H. enclose.
Qed.

(* The polyline less a line. *)
Definition enclose_above_line ps (slope offset : I.type) := over_pieces (fun part A B => add (mul (sub A slope) part) (sub B offset)) ps.

Lemma above_line_in c t T a b A B : t ∈ T -> a ∈ A -> b ∈ B -> curve_value c t 1 - (a * t + b) ∈ enclose_above_line (pieces c) A B T.
Proof.
  intros Ht Ha Hb. destruct (pieces_cover c _ (is_on_falls t 1 Rle_0_1)) as (cell & A' & B' & Hin & HA & HB & Hcell).
  apply (over_pieces_in _ _ _ _ _ _ t _ Hin); trivial.
  - apply Hcell. rewrite <- (Rmult_1_r t) at 1. apply is_on_threshold, Rlt_0_1.
  - intros part Hp. eapply inside_eq; [apply add_in; [apply mul_in; [apply sub_in|] | apply sub_in]; eassumption|].
    destruct c as [linear offset hinges]. generalize (rising_value linear offset hinges t 1). unfold gradient.
    destruct rising as [[a' b'] js]. intros ->. rewrite jump_sum_linear. simpl. ring.
Qed.

(* The mean value theorem for hinges, on the path (s + x·ds, w + x·dw). Each hinge changes sides at most once, so cutting the path
   there leaves one hinge fewer, whose slope joins the constant d. *)
Lemma mean_slope s w ds dw G js : forall d l u, l < u ->
  let on x := is_on (s + x * ds) (w + x * dw) in
  let F x := jump_sum (s + x * ds) (w + x * dw) js in
  (forall x, l < x < u -> d + along_s (on x) js * ds + along_w (on x) js * dw ∈ G) ->
  exists g, g ∈ G /\ d * (u - l) + F u - F l = g * (u - l).
Proof.
  cbv zeta. induction js as [|[j k] js IH]; intros d l u L H.
  { eexists. split; [apply (H ((l + u) / 2)); lra | simpl; ring]. }
  set (y x := s + x * ds - Q2R k * (w + x * dw)).
  set (F x := jump_sum (s + x * ds) (w + x * dw) ((j, k) :: js)).
  assert (Y : forall a b x, (b - a) * y x = (b - x) * y a + (x - a) * y b) by (intros; unfold y; ring).
  assert (OneSide : forall a b, l <= a < b -> b <= u -> 0 <= y a * y b -> exists g, g ∈ G /\ d * (b - a) + F b - F a = g * (b - a)).
  { intros a b Hab Hb Same. unfold F. simpl jump_sum. fold (y a) (y b).
    assert (Cases : (y a <= 0 /\ y b <= 0) \/ (0 <= y a /\ 0 <= y b /\ 0 < y a + y b)) by nra.
    destruct Cases as [[Ya Yb]|(Ya & Yb & Yab)].
    - destruct (IH d a b) as (g & Hg & E); [lra | | exists g; split; trivial; by_relu; nra].
      intros x Hx. eapply inside_eq; [apply (H x); lra|]. simpl. unfold is_on at 3 5. fold (y x).
      destruct Rlt_dec; [specialize (Y a b x); exfalso; nra | ring].
    - destruct (IH (d + Q2R j * (ds - Q2R k * dw)) a b) as (g & Hg & E); [lra | |].
      + intros x Hx. eapply inside_eq; [apply (H x); lra|]. simpl. unfold is_on at 3 5. fold (y x).
        destruct Rlt_dec; [ring | specialize (Y a b x); exfalso].
        assert (0 < (b - x) * y a + (x - a) * y b) by (destruct Ya; nra). nra.
      + exists g. split; trivial. unfold relu. rewrite !Rmax_left by trivial. unfold y. lra. }
  destruct (Rle_dec 0 (y l * y u)) as [Same|Crosses]; [apply OneSide; lra|].
  assert (exists m, l < m < u /\ y m = 0) as (m & Hm & Zero).
  { assert (D : y l - y u <> 0) by nra. set (share := y l / (y l - y u)).
    assert (S : share * (y l - y u) = y l) by (unfold share; now field).
    assert (0 < share < 1) by (destruct (Rlt_dec 0 (y l)); [assert (y u < 0) by nra | assert (y l < 0 /\ 0 < y u) by nra]; nra).
    exists (l + share * (u - l)). split; [nra|]. unfold y in *. lra. }
  destruct (OneSide l m) as (g & Hg & Eg), (OneSide m u) as (h & Hh & Eh); try rewrite Zero; try lra.
  set (mean := (g * (m - l) + h * (u - m)) / (u - l)).
  assert (E : mean * (u - l) = g * (m - l) + h * (u - m)) by (unfold mean; field; lra).
  exists mean. split; [|fold (F u) (F l); lra].
  apply (convex_in g h); trivial. destruct (Rle_dec g h); [left | right]; split; nra.
Qed.

Lemma curve_mean_slope c s w ds dw G :
  (forall x, 0 < x < 1 -> let g := gradient c (is_on (s + x * ds) (w + x * dw)) in fst g * ds + snd g * dw ∈ G) ->
  curve_value c (s + ds) (w + dw) - curve_value c s w ∈ G.
Proof.
  destruct c as [linear offset hinges]. generalize (rising_value linear offset hinges). unfold gradient.
  destruct rising as [[a b] js]. intros V H. rewrite !V.
  destruct (mean_slope s w ds dw G js (Q2R a * ds + Q2R b * dw) 0 1 Rlt_0_1) as (g & Hg & E).
  - intros x Hx. apply (inside_eq _ _ _ (H x Hx)). simpl. ring.
  - apply (inside_eq _ _ _ Hg). rewrite !Rmult_1_l, !Rmult_0_l, !Rplus_0_r in E. lra.
Qed.

Lemma curve_scales c t w : 0 <= w -> curve_value c (w * t) w = w * curve_value c t 1.
Proof.
  intros W. destruct c as [linear offset hinges]. simpl.
  replace (hinge_sum (w * t) w hinges) with (w * hinge_sum t 1 hinges); [ring|].
  induction hinges as [|[c a k] hinges IH]; simpl; [ring|]. rewrite <- IH.
  replace (Q2R a * (w * t - Q2R k * w)) with (w * (Q2R a * (t - Q2R k * 1))) by ring.
  unfold relu. rewrite <- (Rmult_0_r w) at 2. rewrite RmaxRmult by trivial. ring.
Qed.

(* Where w < 0 the knots that are on lie above a point. The slopes are then those with all on, plus those with none on, less a piece's. *)
Lemma gradient_flipped c on :
  let all := gradient c (fun _ => true) in let none := gradient c (fun _ => false) in let rest := gradient c (fun k => negb (on k)) in
  gradient c on = (fst all + fst none - fst rest, snd all + snd none - snd rest).
Proof.
  destruct c as [linear offset hinges]. unfold gradient. destruct rising as [[a b] js]. simpl.
  f_equal; induction js as [|[j k] js IH]; simpl; try destruct (on _); simpl; lra.
Qed.

Definition outer_slopes '(Polyline linear offset hinges) : Q * Q :=
  let '(a, b, js) := rising linear offset hinges in
  fold_right (fun '(j, k) '(s, w) => (sum_Q s j, sum_Q w (- product_Q j k))) (sum_Q a a, sum_Q b b) js.

Lemma outer_slopes_value c :
  let all := gradient c (fun _ => true) in let none := gradient c (fun _ => false) in
  Q2R (fst (outer_slopes c)) = fst all + fst none /\ Q2R (snd (outer_slopes c)) = snd all + snd none.
Proof.
  destruct c as [linear offset hinges]. unfold gradient, outer_slopes. destruct rising as [[a b] js]. simpl.
  induction js as [|[j k] js IH]; simpl; [|destruct (fold_right _ _ js); simpl in *];
    rewrite !sum_Q_value, ?Q2R_opp, ?product_Q_value; lra.
Qed.

(* Φ(w·t + ds, w + dw) − w·Φ(t, 1), for w ≥ 0. If the scale stays positive, the path's ratios lie between those at its ends. *)
Definition enclose_shift (c : curve) :=
  let ps := pieces c in
  let outer_s := of_Q (fst (outer_slopes c)) in
  let outer_w := of_Q (snd (outer_slopes c)) in
  fun T W DS DW =>
    let moved := add W DW in
    let change A B := add (mul A DS) (mul B DW) in
    if is_positive W && is_positive moved then
      over_pieces (fun _ => change) ps (hull T (add T (div (sub DS (mul T DW)) moved)))
    else
      let ahead := hull_of (fun '(Piece _ A B) => change A B) ps in
      if nonnegative moved then ahead else hull ahead (hull_of (fun '(Piece _ A B) => change (sub outer_s A) (sub outer_w B)) ps).

Lemma shift_in c t w ds dw T W DS DW : 0 <= w -> t ∈ T -> w ∈ W -> ds ∈ DS -> dw ∈ DW ->
  curve_value c (w * t + ds) (w + dw) - w * curve_value c t 1 ∈ enclose_shift c T W DS DW.
Proof.
  intros Least Ht Hw Hs Hd. rewrite <- curve_scales by trivial. apply curve_mean_slope. intros x Hx.
  unfold enclose_shift. cbv zeta. assert (Hm := add_in _ _ _ _ Hw Hd). set (s := w * t + x * ds). set (v := w + x * dw).
  destruct (_ && _) eqn:P.
  - passed. assert (0 < w) by eauto using positive_in. assert (0 < w + dw) by eauto using positive_in.
    assert (V : 0 < v) by (unfold v; nra).
    destruct (pieces_cover c _ (is_on_falls s v (Rlt_le _ _ V))) as (cell & A & B & Hin & HA & HB & Hcell).
    apply (over_pieces_in _ _ _ _ _ _ (s / v) _ Hin); [| |intros; enclose].
    + apply Hcell. replace s with (s / v * v) at 1 by (field; lra). now apply is_on_threshold.
    + set (gap := (ds - t * dw) / (w + dw)). apply (convex_in t (t + gap)); [apply hull_in; auto | apply hull_in; right; unfold gap; enclose|].
      set (share := x * (w + dw) / v). assert (S : share * v = x * (w + dw)) by (unfold share; field; lra).
      assert (0 <= share) by nra. assert (share <= 1) by (assert (x * (w + dw) <= v) by (unfold v; nra); nra).
      replace (s / v) with (t + share * gap) by (unfold share, gap, s, v in *; field; lra).
      destruct (Rle_dec 0 gap); [left | right]; nra.
  - destruct (Rle_dec 0 v) as [V|V].
    + destruct (pieces_cover c _ (is_on_falls s v V)) as (cell & A & B & Hin & HA & HB & _).
      destruct nonnegative; [|apply hull_in; left]; apply (hull_of_in _ _ _ _ Hin); enclose.
    + destruct nonnegative eqn:N; [apply (nonnegative_in _ _ N) in Hm; unfold v in V; exfalso; nra|].
      destruct (pieces_cover c (fun k => negb (is_on s v k))) as (cell & A & B & Hin & HA & HB & _).
      { intros k l L. unfold is_on. repeat destruct Rlt_dec; trivial. exfalso. nra. }
      apply hull_in. right. apply (hull_of_in _ _ _ _ Hin). rewrite gradient_flipped. cbn [fst snd].
      destruct (outer_slopes_value c) as [<- <-]. enclose.
Qed.

Global Opaque pieces enclose_above_line enclose_shift.
